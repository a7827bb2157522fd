#include "core/ops/filter/compute/raster_frames.h"

#include <algorithm>

namespace phaselens {
namespace {

const Activity kAllocate{Phase::setup, "filter", "allocate"};
// The frame being made, the one handed on last, and the one before that, which a tracker still reads.
constexpr int kFramesInUse = 3;

void fill(const Raster& raster, Rgb* rgb) {
  const std::size_t area = raster.size().area();
  const bool is_grey = raster.layout.channels == 1;
  if (raster.floats != nullptr) {
    const std::size_t plane = is_grey ? 0 : area;
    for (const float* red = raster.floats; red < raster.floats + area; ++red) {
      *rgb++ = {portable::nearest_level(red[0]), portable::nearest_level(red[plane]),
                portable::nearest_level(red[2 * plane])};
    }
  } else if (is_grey) {
    std::transform(raster.planes[0].data, raster.planes[0].data + area, rgb,
                   [](std::uint8_t grey) { return Rgb{grey, grey, grey}; });
  } else {
    std::copy_n(raster.planes[0].data, 3 * area, &rgb->r);
  }
}

}  // namespace

Frame RasterFrames::convert(const Raster& raster) {
  std::erase_if(storages_, [&](const auto& storage) { return storage->rgb.size() != raster.size(); });
  const auto is_free = [](const auto& storage) { return storage.use_count() == 1; };
  if (std::ranges::none_of(storages_, is_free)) {
    const ScopedSpan span(recorder_, kAllocate);
    for (int i = 0; i < kFramesInUse; ++i)
      storages_.push_back(std::make_shared<RgbFrameStorage>(Image<Rgb>(raster.size())));
  }
  const ScopedSpan span(recorder_, {phase_, kAllocate.stage, "filter_to_frame"});
  const std::shared_ptr<RgbFrameStorage>& storage = *std::ranges::find_if(storages_, is_free);
  fill(raster, storage->rgb.view().data);
  return rgb_frame(storage);
}

}  // namespace phaselens
