#include "core/ops/track/task/model_tracker.h"
#include "core/ops/track/task/opencv_tracker.h"
#include "core/ops/track/track.h"
#include "core/run/operator.h"

namespace phaselens {
namespace {

class TrackTask final : public StageTask {
 public:
  TrackTask(const Settings& settings, const TaskContext& context)
      : network_(settings.is("method", "model")
                     ? make_model_tracker(settings, context.clip.info(), context.networks)
                     : nullptr),
        stage_(context.points, context.frames, TrackSettings::from(settings), context.on_sample,
               network_.get()) {}

  Stage& stage() override { return stage_; }
  // Whoever gave the points has their samples.
  StageReport finish(FrameRange /*frames_done*/) override { return {}; }

 private:
  std::unique_ptr<ModelTracker> network_;
  TrackStage stage_;
};

}  // namespace

const Operator& track_operator() {
  static const Operator description{
      .spec = track_spec(),
      .help = "Track points, and time it",
      .out_help = "Writes the tracks",
      .reads_points = true,
      .takes = {"picture"},
      .cures = {{"recompile", "compile", "", "once", "Compile once for any count"},
                {"launch-bound", "chunk", "", "0", "Launch all points at once"},
                {"host-bound", "chunk", "", "0", "Launch all points at once"}},
      .savings = {{"Use the fast method", "robust"},
                  {"Use the fast method", "opencv"},
                  {"Track fewer points"}},
      .add_methods = add_opencv_tracker,
      .make_task = [](const Settings& settings, const TaskContext& context) -> std::unique_ptr<StageTask> {
        return std::make_unique<TrackTask>(settings, context);
      }};
  return description;
}

}  // namespace phaselens
