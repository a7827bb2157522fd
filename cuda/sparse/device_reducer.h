#pragma once

#include "core/ops/sparse/compute/sparse_convolver.h"
#include "cuda/sparse/staged_buffer.h"

namespace phaselens {

// The first grid's active blocks, on the device.
struct DeviceBlocks {
  DeviceMemory list;  // in no set order
  int most = 0;       // the count, if the host knows it
  // A bit for each block, on this frame and on the one before.
  DeviceMemory active = {};
  DeviceMemory was_active = {};
  std::span<const int> count = {};  // once the step has finished
};

// Finds the active blocks of a job's grids on a device. The job must outlive it.
class DeviceReducer {
 public:
  DeviceReducer(const SparseJob& job, TimedDevice& device);

  DeviceBlocks reduce(DeviceMemory mask);
  // Starts copying what the job wants of the lists, unless they have come back already.
  void read_back() const;
  void describe(SparseResult& result) const;

 private:
  void launch(DeviceMemory mask, int first, int count);

  const SparseJob& job_;
  TimedDevice& device_;
  Kernel<DeviceMemory, int, int, DeviceMemory, int, DeviceMemory, DeviceMemory, DeviceMemory> reduce_;
  StagedBuffer<portable::GridWork> works_;
  // Frames take turns on two sides, so that each can empty the next one's lists.
  int side_ = 1;
  PerStep<int> sides_;
  std::array<Buffer, 2> active_;
  std::array<std::vector<StagedBuffer<int>>, 2> lists_;  // one for each launch
};

}  // namespace phaselens
