#pragma once

#include <optional>

#include "app/kit/tally.h"
#include "core/selftest/kernel_times.h"

namespace phaselens {

// Medians over warm frames.
struct PipelineTime {
  std::string pipeline;
  std::string code;  // PhaseLens, or a peer with its version
  DeviceInfo device;
  double kernels_ms = 0;
  std::optional<double> frame_ms = {};  // with reading, copies and waits; not measured for a peer
};

struct DeviceTimes {
  DeviceInfo device;
  DeviceLimits limits = {};
  std::vector<std::pair<std::string, KernelTime>> kernels = {};  // by pipeline
  std::vector<std::pair<std::string, CardClocks>> clocks = {};   // by pipeline, where they were seen
};

struct KitTimes {
  std::vector<DeviceTimes> devices;
  std::vector<PipelineTime> pipelines;

  // A run on the last of the devices.
  void add(const std::string& pipeline, const Profile& profile);
};

// Its name, with a warning if it is no GPU.
std::string describe_device(const DeviceInfo& device);

std::string kernels_csv(const KitTimes& times);
std::string pipelines_csv(const KitTimes& times);
// `about` is a paragraph on the machine and the clip.
std::string markdown_report(const std::string& about, const Tally& tally, const KitTimes& times);

}  // namespace phaselens
