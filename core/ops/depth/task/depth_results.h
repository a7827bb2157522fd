#pragma once

#include "core/ops/depth/task/depth_figures.h"
#include "core/ops/depth/task/depth_output.h"
#include "core/ops/depth/task/depth_views.h"

namespace phaselens {

// Scores, shows and writes dense depth, whichever stage has made it.
class DepthResults {
 public:
  // The inputs must outlive it.
  DepthResults(DepthParams params, TaskContext context, const DepthInputs& inputs);

  bool needs_depth() const { return context_.on_result || output_ || params_.is_scored(); }
  bool needs_confidence() const { return context_.on_result || (output_ && output_->needs_confidence()); }

  void take(const Frame& frame, const DepthFrame& measured, const DenseDepth& dense);

  // By frame.
  const std::map<int, DepthFacts>& facts() const { return facts_; }
  // Adds what was written to the report.
  void commit(FrameRange frames_done, StageReport& report);

 private:
  const DepthPalette& palette(const DepthFrame& measured);
  FrameResult show(const Frame& frame, const DepthFrame& measured, const DenseDepth& dense);

  DepthParams params_;
  TaskContext context_;
  const DepthInputs& inputs_;
  std::optional<DepthOutput> output_;
  std::map<int, DepthFacts> facts_;
  std::optional<DepthPalette> palette_;
};

}  // namespace phaselens
