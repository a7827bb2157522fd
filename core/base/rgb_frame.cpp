#include "core/base/rgb_frame.h"

#include "core/base/simd.h"
#include "core/base/yuv_rules.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/base/rgb_frame.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {

// A plain loop, which the compiler vectorises for each target.
void rgb_to_planes(const Rgb* rgb, std::size_t count, std::uint8_t* HWY_RESTRICT y,
                   std::uint8_t* HWY_RESTRICT u, std::uint8_t* HWY_RESTRICT v) {
  for (std::size_t i = 0; i < count; ++i) {
    y[i] = portable::y_of_rgb(rgb[i].r, rgb[i].g, rgb[i].b);
    u[i] = portable::u_of_rgb(rgb[i].r, rgb[i].g, rgb[i].b);
    v[i] = portable::v_of_rgb(rgb[i].r, rgb[i].g, rgb[i].b);
  }
}

}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

RgbFrameStorage::RgbFrameStorage(Image<Rgb> pixels) : rgb(std::move(pixels)) {
  for (Image<std::uint8_t>& plane : planes) plane = Image<std::uint8_t>(rgb.size());
}

Frame rgb_frame(Image<Rgb> pixels) { return rgb_frame(std::make_shared<RgbFrameStorage>(std::move(pixels))); }

Frame rgb_frame(const std::shared_ptr<RgbFrameStorage>& storage) {
  auto& [y, u, v] = storage->planes;
  const auto convert = PHASELENS_SIMD_DISPATCH(rgb_to_planes);
  convert(storage->rgb.pixels().data(), storage->rgb.size().area(), y.view().data, u.view().data,
          v.view().data);

  Frame frame;
  frame.y = y.view();
  frame.u = u.view();
  frame.v = v.view();
  frame.full_range = true;
  frame.rgb = storage->rgb.view();
  frame.owner = storage;
  return frame;
}

}  // namespace phaselens
#endif
