#pragma once

#include "app/operators.h"
#include "core/run/runner.h"
#include "tests/support/watched_device.h"

namespace phaselens::test {

// This machine's devices, with OpenCL counted and made to fail on demand.
class WatchedDevices final : public DeviceCatalog {
 public:
  const MethodRegistry& methods() const override { return machine_devices().methods(); }
  std::vector<DeviceInfo> list() const override { return machine_devices().list(); }
  std::unique_ptr<Backend> open(std::string_view name) const override;

  mutable DeviceWatch watch;
};

// A built-in operator's defaults.
Settings settings_of(std::string_view id);

// Hands over what one stage shows of each frame. Throws what keeps it from running.
void show_frames(const Clip& clip, const Settings& stage, FrameRange frames, const std::string& device,
                 const std::function<void(FrameResult&)>& take);

}  // namespace phaselens::test
