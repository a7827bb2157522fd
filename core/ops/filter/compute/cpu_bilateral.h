#pragma once

#include "core/ops/filter/compute/picture_filter.h"
#include "core/ops/filter/compute/scratch_array.h"

namespace phaselens {

// The direct bilateral filter.
class CpuBilateral {
 public:
  CpuBilateral(ThreadPool& pool, Recorder& recorder) : pool_(pool), recorder_(recorder) {}

  // Throws Cancelled if the job is stopped.
  void apply(const FilterJob& job, const FilterInput& input, const RasterLayout& layout, void* out);

 private:
  ThreadPool& pool_;
  Recorder& recorder_;
  ScratchArray<float> rows_;
};

}  // namespace phaselens
