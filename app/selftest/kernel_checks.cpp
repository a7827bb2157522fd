#include "app/selftest/kernel_checks.h"

#include <random>

#include "core/ops/track/compute/track_reference.h"
#include "core/sample/moving_texture.h"
#include "cuda/track/device_pyramids.h"

namespace phaselens {
namespace {

// A 16-bit surface, turned a quarter clockwise, as a phone's HDR clip is.
Outcome check_surface(DeviceSubject& subject, Size upright) {
  const portable::SurfaceLayout layout{2 * upright.height + 6, 2, 1, 1, 0};
  const std::size_t luma_bytes = Size{layout.pitch, upright.width}.area();
  Recorder recorder;
  TimedDevice device(subject.open_device());
  device.begin_run(recorder);
  std::mt19937 random(1);
  std::array<Buffer, 2> stored;
  std::array<Buffer, 2> on_device;
  for (const int plane : {0, 1}) {
    stored[plane] = device.acquire(MemoryKind::pinned, luma_bytes >> plane);
    on_device[plane] = device.acquire(MemoryKind::device, luma_bytes >> plane);
    std::generate_n(stored[plane].host<std::uint8_t>(), luma_bytes >> plane, random);
    device.upload(on_device[plane], stored[plane], luma_bytes >> plane, "input", "upload surface");
  }
  Frame frame;
  frame.y = {nullptr, upright.width, upright.height, 0};
  frame.u = frame.v = {nullptr, upright.width / 2, upright.height / 2, 0};
  frame.surface = std::make_shared<Surface>(
      Surface{on_device[0].device().handle, on_device[1].device().handle, layout, {}});
  DeviceFrames frames(device, MemoryKind::pinned);
  const Buffer result = device.acquire(MemoryKind::pinned, upright.area() * 3 / 2);
  frames.send(frame, 0, true);
  frames.advance();
  device.download(result, frames.current_buffer(), upright.area() * 3 / 2, "input", "download frame");
  device.synchronize();
  device.end_run();

  const std::uint8_t* got = result.host<std::uint8_t>();
  bool same = true;
  for (int plane = 0; plane < 3; ++plane) {
    const Size size = plane == 0 ? frame.y.size() : frame.u.size();
    const ImageView<const std::uint16_t> samples{stored[plane > 0].host<std::uint16_t>(), 0, 0, layout.pitch};
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x)
        same = *got++ == samples.at(plane == 0 ? y : 2 * y + plane - 1, size.width - 1 - x) >> 8 && same;
    }
  }
  return {same, same ? "identical to the reference" : "differs from the reference"};
}

Outcome check_pyramid(DeviceSubject& subject, Size size) {
  const Frame frame = MovingTexture{size}.frame(0);
  Recorder recorder;
  TimedDevice device(subject.open_device());
  device.begin_run(recorder);
  DeviceFrames frames(device, MemoryKind::pinned);
  DevicePyramids pyramids(device, size);
  Buffer result;
  return check_pyramid_levels(frame, [&](std::size_t bytes) {
    result = device.acquire(MemoryKind::pinned, bytes);
    frames.send(frame, 0, false);
    frames.advance();
    pyramids.advance(frames.current());
    device.download(result, pyramids.current(), bytes, "track", "download pyramid");
    device.synchronize();
    device.end_run();
    return result.host<std::uint8_t>();
  });
}

}  // namespace

void check_inner_kernels(DeviceSubject& device, bool small, Checklist& checklist) {
  checklist.check("unpack surface",
                  [&] { return check_surface(device, small ? Size{6, 10} : Size{270, 482}); });
  checklist.check("pyramid",
                  [&] { return check_pyramid(device, small ? Size{163, 157} : Size{2203, 1301}); });
}

}  // namespace phaselens
