#pragma once

#include "core/profile/plot.h"
#include "core/run/experiments/benchmark_runner.h"

namespace phaselens {

// Those that make sense for the setup.
std::vector<SweepAxis> sweep_axes(const Setup& setup, const ClipInfo& clip, const Registry& registry);

// Those that can run the setup.
std::vector<std::string> usable_devices(std::span<const DeviceInfo> devices, const Setup& setup,
                                        const Registry& registry);

// One device's part of a sweep.
struct SweptDevice {
  Curve frame_ms;
  double start_up_ms = 0;
};

// Marks where one device overtakes another, and says when the fastest has repaid its start-up.
Plot plot_sweep(const SweepAxis& axis, const std::vector<SweptDevice>& devices);

// Times a frame at each value on each device, on frames that are decoded beforehand.
Plot sweep(BenchmarkRunner& bench, const Clip& clip, const Setup& setup, const SweepAxis& axis,
           std::span<const std::string> devices, const Progress& progress);

}  // namespace phaselens
