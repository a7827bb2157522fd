#pragma once

#include "core/ops/sparse/compute/sparse_convolver.h"
#include "core/ops/sparse/compute/tile_convolution.h"

namespace phaselens {

// One way of running a job's layers on the CPU. It writes the active blocks of the output, and no more.
class CpuLayers {
 public:
  virtual ~CpuLayers() = default;

  // A dense job takes no notice of `blocks`.
  virtual void run(const Planar<const float>& input, std::span<const int> blocks,
                   const Planar<float>& output) = 0;
};

// The job must outlive it.
std::unique_ptr<CpuLayers> make_cpu_layers(const SparseJob& job, ThreadPool& pool, Recorder& recorder);

}  // namespace phaselens
