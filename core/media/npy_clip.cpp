#include "core/media/npy_clip.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/base/memory.h"
#include "core/base/portable.h"
#include "core/base/rgb_frame.h"
#include "core/formats/npy.h"
#include "core/media/picture_limits.h"
#include "core/media/still_clip.h"

namespace phaselens {
namespace {

constexpr std::size_t kLongestSide = 16384;
constexpr std::size_t kMostItemValues = 1'000'000'000;

struct Batch {
  std::size_t items;
  std::size_t channels;
  std::size_t height;
  std::size_t width;
  bool channels_last;

  bool is_picture() const { return channels == 1 || channels == 3 || channels == 4; }
  std::size_t item_size() const { return channels * height * width; }
};

std::optional<Batch> as_batch(const Shape& s) {
  const auto is_channels = [](std::size_t side) { return side == 1 || side == 3 || side == 4; };
  if (s.size() == 4 && is_channels(s[1])) return Batch{s[0], s[1], s[2], s[3], false};
  if (s.size() == 4 && is_channels(s[3])) return Batch{s[0], s[3], s[1], s[2], true};
  if (s.size() == 4) return Batch{s[0], s[1], s[2], s[3], false};
  if (s.size() == 3 && s[0] == 3) return Batch{1, 3, s[1], s[2], false};
  if (s.size() == 3 && is_channels(s[2])) return Batch{1, s[2], s[0], s[1], true};
  if (s.size() == 3) return Batch{s[0], 1, s[1], s[2], false};
  if (s.size() == 2) return Batch{1, 1, s[0], s[1], false};
  return std::nullopt;
}

void require_room(const std::string& path, const Shape& shape, const Batch& batch) {
  if (std::max({batch.width, batch.height, batch.channels}) > kLongestSide ||
      batch.item_size() > kMostItemValues) {
    throw Error(
        fmt::format("{}: its shape {} is too large. An item may have {} million values, and sides and "
                    "channels of {}. Split it.",
                    path, describe_shape(shape), kMostItemValues / 1'000'000, kLongestSide));
  }
  require_workable_size(path, {static_cast<int>(batch.width), static_cast<int>(batch.height)});
  if (static_cast<double>(2 * sizeof(float) * batch.item_size()) > usable_memory_bytes())
    throw Error(fmt::format("{}: an item of its shape {} does not fit in memory. Split it.", path,
                            describe_shape(shape)));
}

// As [channel, y, x].
std::vector<float> read_item(const NpyFile& file, const Batch& batch, int index) {
  std::vector<float> values(batch.item_size());
  file.read(index * values.size(), values);
  if (!batch.channels_last) return values;
  std::vector<float> planar(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    planar[i % batch.channels * batch.height * batch.width + i / batch.channels] = values[i];
  return planar;
}

// A tensor that is no picture is shown as its first channel, stretched from black to white.
Image<Rgb> to_picture(std::span<const float> values, const Batch& batch) {
  Image<Rgb> picture({static_cast<int>(batch.width), static_cast<int>(batch.height)});
  const std::size_t area = picture.size().area();
  const auto range =
      batch.is_picture() ? std::ranges::minmax_result{0.0F, 255.0F} : std::ranges::minmax(values.first(area));
  const float gain = range.max > range.min ? 255 / (range.max - range.min) : 0;
  const std::size_t channel_step = batch.is_picture() && batch.channels > 1 ? area : 0;
  for (std::size_t pixel = 0; pixel < area; ++pixel) {
    const auto level = [&](std::size_t channel) {
      return static_cast<std::uint8_t>(
          portable::clamp_float((values[channel * channel_step + pixel] - range.min) * gain + 0.5F, 0, 255));
    };
    picture.view().data[pixel] = {level(0), level(1), level(2)};
  }
  return picture;
}

Frame to_frame(std::vector<float> values, const Batch& batch) {
  Frame frame = rgb_frame(to_picture(values, batch));
  const auto owner = std::make_shared<std::pair<std::shared_ptr<const void>, std::vector<float>>>(
      frame.owner, std::move(values));
  frame.tensor = owner->second.data();
  frame.tensor_channels = static_cast<int>(batch.channels);
  frame.owner = owner;
  return frame;
}

}  // namespace

std::shared_ptr<const Clip> open_npy_clip(const std::string& path) {
  const NpyFile file(path);
  const std::optional<Batch> batch = as_batch(file.shape());
  if (!batch || batch->items > kEndlessFrames) {
    throw Error(fmt::format("{}: its shape {} is not a batch of images or tensors. Save it as [N, C, H, W].",
                            path, describe_shape(file.shape())));
  }
  require_room(path, file.shape(), *batch);
  std::vector<std::string> warnings;
  const auto [least, most] = std::ranges::minmax(read_item(file, *batch, 0));
  if (batch->is_picture() && (least < -1 || most > 256 || (most > 0 && most <= 1))) {
    warnings.push_back(fmt::format(
        "{}: its first image runs from {:g} to {:g}, but images are read as 0 to 255.", path, least, most));
  }
  const ClipInfo info{path,
                      {static_cast<int>(batch->width), static_cast<int>(batch->height)},
                      static_cast<int>(batch->items)};
  return std::make_shared<StillClip>(
      info, [file, batch = *batch](int index) { return to_frame(read_item(file, batch, index), batch); },
      std::vector{path}, warnings);
}

}  // namespace phaselens
