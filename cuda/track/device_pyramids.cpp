#include "cuda/track/device_pyramids.h"

#include "core/ops/track/compute/pyramid_layout.h"
#include "cuda/track/pyramid_module.h"

namespace phaselens {

using portable::kPyramidTile;
using portable::level_side;
using portable::pyramid_levels;

DevicePyramids::DevicePyramids(TimedDevice& device, Size picture) : device_(device) {
  device.load(build_, pyramid_module(), "build_pyramid", portable::kPyramidThreads, "track");
  // Levels are written in pairs, so there may be one to spare.
  const int levels = pyramid_levels(picture.width, picture.height) | 1;
  const int bytes = portable::level_offset(picture.width, picture.height, levels);
  current_ = device.acquire(MemoryKind::device, bytes);
  previous_ = device.acquire(MemoryKind::device, bytes);
}

void DevicePyramids::advance(const DeviceFrame& frame) {
  std::swap(current_, previous_);
  const auto [width, height] = frame.size;
  for (int level = 0; level + 1 < pyramid_levels(width, height); level += 2) {
    const Blocks blocks{divide_up(level_side(width, level + 2), kPyramidTile),
                        divide_up(level_side(height, level + 2), kPyramidTile)};
    const auto area = [&](int at) {
      return Size{level_side(frame.size.width, at), level_side(frame.size.height, at)}.area();
    };
    device_.launch(build_, blocks.moving(area(level) + area(level + 1) + area(level + 2)), frame.planes,
                   current_.device(), width, height, level);
  }
}

}  // namespace phaselens
