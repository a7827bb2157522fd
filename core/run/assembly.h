#pragma once

#include "core/ops/track/compute/track_stage.h"
#include "core/run/setup.h"
#include "core/run/stage_kind.h"

namespace phaselens {

class ModelTracker;

// The stages of a setup, ready to run. The clip and the recorder must outlive it.
class Assembly {
 public:
  // Throws Error if the settings do not suit the clip. `out` is for a setup with one stage.
  Assembly(const Setup& setup, const Clip& clip, Recorder& recorder, TrackStage::Sink on_sample = {},
           const std::string& out = {}, const std::stop_token& stop = {});
  ~Assembly();
  Assembly(const Assembly&) = delete;
  Assembly& operator=(const Assembly&) = delete;

  const std::vector<Stage*>& stages() const { return stages_; }
  // What the stages read, besides the clip and the paths in their settings.
  std::vector<std::string> files() const;
  // One on the providers if any network ran, and then one for each of the setup's stages.
  std::vector<StageReport> finish(FrameRange frames_done);
  // Networks tell their nodes' times only afterwards. Finishing, or else the assembly's end, does this too.
  void record_node_times();

 private:
  std::vector<Network*> networks_;
  std::vector<std::string> task_ids_;
  std::unique_ptr<ModelTracker> model_tracker_;
  std::optional<TrackStage> tracking_;
  std::vector<std::unique_ptr<StageTask>> tasks_;
  std::vector<Stage*> stages_;
};

}  // namespace phaselens
