#include "core/ops/preprocess/preprocess.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/ops/preprocess/compute/preprocess_stage.h"
#include "core/ops/preprocess/task/tensor_file.h"
#include "core/run/operator.h"

namespace phaselens {
namespace {

const Activity kWriteTensor{Phase::host, "output", "write tensor"};

// With the normalisation undone, so that it can be shown.
Image<Rgb> crop_picture(std::span<const float> tensor, const PreprocessPlan& plan, int crop) {
  Image<Rgb> picture({plan.crop_width, plan.crop_height});
  for (int y = 0; y < plan.crop_height; ++y) {
    for (int x = 0; x < plan.crop_width; ++x) {
      const auto level = [&](int channel, float gain, float bias) {
        const float value = (tensor[portable::tensor_index(plan, crop, channel, x, y)] - bias) / gain;
        return static_cast<std::uint8_t>(portable::clamp_float(value + 0.5F, 0, 255));
      };
      picture.view().at(x, y) = {level(0, plan.gain.r, plan.bias.r), level(1, plan.gain.g, plan.bias.g),
                                 level(2, plan.gain.b, plan.bias.b)};
    }
  }
  return picture;
}

FrameResult show(int frame, std::span<const float> tensor, const PreprocessPlan& plan) {
  FrameResult result{frame, {tensor.begin(), tensor.end()}};
  result.insets_title = fmt::format("The network sees {} × {}", plan.crop_width, plan.crop_height);
  for (int crop = 0; crop < plan.crops; ++crop) {
    const CropBox box = crop_box(plan, crop);
    result.boxes.push_back({box.left, box.top, box.right, box.bottom, box.color});
    result.insets.push_back({crop_picture(tensor, plan, crop), box.color});
  }
  return result;
}

// Pictures are made of every frame, also of those that no clip samples.
Settings for_context(Settings settings, const TaskContext& context) {
  return context.on_result ? settings.set("clips", "0") : settings;
}

class PreprocessTask final : public StageTask {
 public:
  PreprocessTask(const Settings& settings, const TaskContext& context)
      : context_(context),
        plan_(plan_preprocessing(settings, context.clip.info().size)),
        clips_(sample_clips(settings, context.frames)),
        stage_(settings, context.clip.info().size, context.frames, make_sink()) {
    if (context.frames.end == kEndlessFrames && (!context.out.empty() || !clips_.empty())) {
      throw Error(context.clip.info().path +
                  ": a live stream has no length to size the tensor by. Give one, as in --frames 0:300.");
    }
    if (!context.out.empty()) file_.emplace(context.out, plan_, context.frames, clips_);
  }

  Stage& stage() override { return stage_; }

  StageReport finish(FrameRange frames_done) override {
    if (file_ && frames_done != context_.frames) {
      throw Error(fmt::format("{}: the stream stopped after {} frames, too few for {}. Ask for fewer.",
                              context_.clip.info().path, frames_done.count(), context_.out));
    }
    if (file_) file_->commit();
    return {fmt::format("Tensor   float32 {}, resized to {}x{}\n",
                        describe_shape(tensor_shape(plan_, frames_done.count(), clips_)), plan_.resized_width,
                        plan_.resized_height)};
  }

 private:
  PreprocessStage::Sink make_sink() {
    if (context_.out.empty() && !context_.on_result) return {};
    return [this](int frame, std::span<const float> tensor) {
      if (context_.on_result) context_.on_result(show(frame, tensor, plan_));
      if (!file_) return;
      const ScopedSpan span(context_.recorder, kWriteTensor);
      file_->write(frame, tensor);
    };
  }

  TaskContext context_;
  PreprocessPlan plan_;
  std::vector<std::vector<int>> clips_;
  PreprocessStage stage_;
  std::optional<TensorFile> file_;
};

}  // namespace

const Operator& preprocess_operator() {
  static const Operator description{
      .spec = preprocess_spec(),
      .help = "Resize, crop and normalise, and time it",
      .out_help = "Writes the tensor, as .npy",
      .outputs = {{"Tensor as .npy", ".npy"}},
      .takes = {"picture"},
      .cures = {{"", "fusion", "", "fused", "Fuse the preprocessing"}},
      .savings = {{"Resize to a smaller size"}},
      .suit_playback = [](Settings& settings) { settings.set("clips", "0"); },
      .make_task = [](const Settings& settings, const TaskContext& context) -> std::unique_ptr<StageTask> {
        return std::make_unique<PreprocessTask>(for_context(settings, context), context);
      }};
  return description;
}

}  // namespace phaselens
