#pragma once

#include "core/ops/sparse/compute/sparse_convolver.h"
#include "core/run/operator.h"

namespace phaselens {

// One frame's work, in milliseconds. Turning the frame into a tensor is the same for all, and left out.
struct LapTimes {
  double wall = 0;  // from asking for the mask until the output is complete
  double making_mask = 0;
  double reducing_mask = 0;
  double convolving = 0;

  LapTimes& operator+=(const LapTimes& other);
};

// A run on the study's backend in which several jobs take turns on the same frames.
class SparseRace {
 public:
  SparseRace(const StudyContext& context, std::span<const SparseJob> jobs);
  ~SparseRace();
  SparseRace(const SparseRace&) = delete;
  SparseRace& operator=(const SparseRace&) = delete;

  // Gives every job this frame as its input.
  void show(Frame frame);
  // `get_mask` is empty for a job that needs none. Throws Cancelled.
  LapTimes lap(int job, const std::function<MaskLevels()>& get_mask = {});

  SparseConvolver& convolver(int job) const { return *convolvers_[job]; }

 private:
  const StudyContext& context_;
  Recorder recorder_;
  std::size_t known_spans_ = 0;
  Frame frame_;
  std::vector<std::unique_ptr<SparseConvolver>> convolvers_;
};

}  // namespace phaselens
