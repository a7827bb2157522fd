#pragma once

#include <utility>

#include "core/inference/raw_outputs.h"
#include "core/run/run_request.h"

namespace phaselens {

// The tasks of a request, chained and ready to run. All that it is given must outlive it.
class Assembly {
 public:
  // Throws Error if the settings do not suit the clip. For a preview, such a stage is left out with its
  // readers.
  Assembly(const RunRequest& request, const RunObserver& observer, const Registry& registry, NetworkHost host,
           SharedState& shared);
  ~Assembly();
  Assembly(const Assembly&) = delete;
  Assembly& operator=(const Assembly&) = delete;

  const std::vector<Stage*>& stages() const { return stages_; }
  const std::vector<std::string>& failures() const { return failures_; }
  // What the stages read, besides the clip and the paths in their settings.
  std::vector<std::string> files() const;
  // What they have made to be shown since the last call.
  std::vector<FrameResult> take_results() { return std::exchange(results_, {}); }
  // Later repeats give the same again.
  void end_repeat();
  // One on the providers if any network ran, and then one for each stage.
  std::vector<StageReport> finish(FrameRange frames_done);

 private:
  struct Task {
    std::string id;
    std::unique_ptr<StageTask> work;
  };

  StageTask* find_task(std::string_view id) const;
  // Networks tell their nodes' times only afterwards.
  void record_node_times();

  std::vector<Network*> networks_;
  // By a stage's id.
  std::map<std::string, RawOutputs> raw_outputs_;
  std::vector<Task> tasks_;
  std::unique_ptr<Stage> frame_tap_;
  std::vector<Stage*> stages_;
  std::vector<FrameResult> results_;
  std::vector<std::string> failures_;
};

}  // namespace phaselens
