#include "core/ops/track/task/backbone.h"
#include "core/ops/track/task/early_losses.h"
#include "core/ops/track/task/model_tracker.h"
#include "core/ops/track/task/opencv_tracker.h"
#include "core/ops/track/track.h"
#include "core/run/operator.h"

namespace phaselens {
namespace {

class TrackTask final : public StageTask {
 public:
  TrackTask(const Settings& settings, const TaskContext& context)
      : is_robust_(settings.is("method", "robust")),
        network_(settings.is("method", "model")
                     ? make_model_tracker(settings, context.clip.info(), context.networks)
                     : nullptr),
        backbone_(settings.is("method", "features") ? std::make_unique<Backbone>(settings, context)
                                                    : nullptr),
        losses_(context.points, context.clip.info().size),
        stage_(
            context.points, context.frames, TrackSettings::from(settings),
            [this, sink = context.on_sample](int query, int frame, const TrackSample& sample) {
              losses_.add(query, frame, sample);
              sink(query, frame, sample);
            },
            network_ ? static_cast<SeedFollower*>(network_.get()) : backbone_.get()) {}

  Stage& stage() override { return stage_; }

  // Whoever gave the points has their samples.
  StageReport finish(FrameRange /*frames_done*/) override {
    StageReport report = backbone_ ? backbone_->report() : StageReport();
    if (std::string warning = losses_.warning(); is_robust_ && !warning.empty())
      report.warnings.push_back(std::move(warning));
    return report;
  }

 private:
  bool is_robust_;
  std::unique_ptr<ModelTracker> network_;
  std::unique_ptr<Backbone> backbone_;
  EarlyLosses losses_;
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
                  {"Use the robust method", "features"},
                  {"Track fewer points"}},
      .add_methods = add_opencv_tracker,
      .make_task = [](const Settings& settings, const TaskContext& context) -> std::unique_ptr<StageTask> {
        return std::make_unique<TrackTask>(settings, context);
      }};
  return description;
}

}  // namespace phaselens
