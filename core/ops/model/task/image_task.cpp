#include <fmt/core.h>

#include "core/base/text.h"
#include "core/ops/model/task/class_results.h"
#include "core/ops/model/task/model_tasks.h"
#include "core/pipeline/forward_stage.h"

namespace phaselens {
namespace {

// Classifies each frame on its own.
class ImageTask final : public StageTask, ForwardStage {
 public:
  ImageTask(ModelFile model, const Settings& settings, const TaskContext& context)
      : ForwardStage(context.frames),
        context_(context),
        classifier_(std::move(model), context.networks, settings.text("crop"), settings.integer("size")),
        results_(classifier_, context, context.frames.count()) {}

  Stage& stage() override { return *this; }

  StageReport finish(FrameRange frames_done) override {
    const auto [width, height] = classifier_.crop_size();
    return results_.finish(fmt::format(
        "an image classifier, on {} of {}x{}{}", counted(classifier_.crops(), "crop"), width, height,
        frames_done.count() > 1 ? fmt::format("; the mean of {} frames", frames_done.count()) : ""));
  }

 private:
  bool takes_any_size() const override { return true; }
  void begin(Backend& backend, Size /*picture*/) override { classifier_.begin(backend); }
  void launch_frame(const Frame& frame) override { classifier_.feed().launch(frame); }
  void end_run() noexcept override { classifier_.feed().end(); }

  void collect_frame(const Frame& frame) override {
    std::vector<std::vector<float>> crops(classifier_.crops());
    for (int crop = 0; crop < std::ssize(crops); ++crop) crops[crop] = classifier_.score_crop(crop);
    std::vector<float> probabilities = results_.add(frame.index - context_.frames.begin, frame.index, crops);
    if (context_.on_result) context_.on_result(show_classes(frame, classifier_, std::move(probabilities)));
  }

  TaskContext context_;
  Classifier classifier_;
  ClassResults results_;
};

}  // namespace

std::unique_ptr<StageTask> make_image_task(ModelFile model, const Settings& settings,
                                           const TaskContext& context) {
  return std::make_unique<ImageTask>(std::move(model), settings, context);
}

}  // namespace phaselens
