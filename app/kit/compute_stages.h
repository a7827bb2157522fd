#pragma once

#include "app/kit/agreement.h"
#include "app/kit/kit_pipelines.h"
#include "core/ops/depth/compute/packed_samples.h"
#include "core/ops/sparse/compute/network.h"

namespace phaselens {

// A kit's pipeline as the operators' compute stages. Their tasks, which PhaseLens itself runs, need FFmpeg
// and OpenCV.
class ComputeStages {
 public:
  // Without `keeps_results` only tracks are kept, and no more is read back than in a run that has no output.
  ComputeStages(const KitPipeline& pipeline, Size picture, bool keeps_results, Recorder& recorder);
  ComputeStages(const ComputeStages&) = delete;
  ComputeStages& operator=(const ComputeStages&) = delete;

  std::span<Stage* const> stages() const { return order_; }
  PipelineResults take_results() { return std::move(results_); }

 private:
  struct Scan {
    Image<float> metres;
    std::optional<PackedSamples> packed;
  };

  std::unique_ptr<Stage> make_track(const Settings& settings);
  std::unique_ptr<Stage> make_filter(const Settings& settings);
  std::unique_ptr<Stage> make_depth(const Settings& settings);
  std::unique_ptr<Stage> make_sparse(const Settings& settings);
  std::unique_ptr<Stage> make_preprocess(const Settings& settings);
  void keep(const std::string& stage, std::span<const float> values);

  const Setup& setup_;
  Size picture_;
  bool keeps_results_;
  Recorder& recorder_;
  std::vector<Scan> scans_;  // by frame
  PipelineResults results_;
  std::map<std::string, std::unique_ptr<Stage>, std::less<>> by_id_;
  std::vector<Stage*> order_;
};

// The seeded filter bank of the sparse operator's settings, for a colour picture.
LayerStack kit_layers(const Settings& sparse);

}  // namespace phaselens
