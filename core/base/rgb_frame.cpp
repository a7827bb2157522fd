#include "core/base/rgb_frame.h"

#include "core/base/yuv_rules.h"

namespace phaselens {

RgbFrameStorage::RgbFrameStorage(Image<Rgb> pixels) : rgb(std::move(pixels)) {
  for (Image<std::uint8_t>& plane : planes) plane = Image<std::uint8_t>(rgb.size());
}

Frame rgb_frame(Image<Rgb> pixels) { return rgb_frame(std::make_shared<RgbFrameStorage>(std::move(pixels))); }

Frame rgb_frame(const std::shared_ptr<RgbFrameStorage>& storage) {
  const Size size = storage->rgb.size();
  const Rgb* rgb = storage->rgb.pixels().data();
  std::uint8_t* y = storage->planes[0].view().data;
  std::uint8_t* u = storage->planes[1].view().data;
  std::uint8_t* v = storage->planes[2].view().data;
  for (std::size_t i = 0; i < size.area(); ++i) {
    const auto [r, g, b] = rgb[i];
    y[i] = portable::y_of_rgb(r, g, b);
    u[i] = portable::u_of_rgb(r, g, b);
    v[i] = portable::v_of_rgb(r, g, b);
  }

  Frame frame;
  frame.y = storage->planes[0].view();
  frame.u = storage->planes[1].view();
  frame.v = storage->planes[2].view();
  frame.full_range = true;
  frame.rgb = storage->rgb.view();
  frame.owner = storage;
  return frame;
}

}  // namespace phaselens
