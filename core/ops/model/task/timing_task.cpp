#include <fmt/core.h>

#include <random>

#include "core/base/text.h"
#include "core/ops/model/task/model_tasks.h"
#include "core/ops/preprocess/task/picture_input.h"
#include "core/pipeline/forward_stage.h"

namespace phaselens {
namespace {

const Activity kMakeUp{Phase::setup, "model", "make up inputs"};

constexpr int kOpenLength = 16;
constexpr Size kClipSize{256, 256};
constexpr int kTimedMultiple = 32;
constexpr std::size_t kMostInputsNamed = 8;

// Open axes: a batch of one, the picture's size where they look like an image's, and otherwise a modest
// length.
Dims choose_shape(const Port& port, const ModelFile& model, Size picture) {
  const ModelNotes& notes = model.notes;
  if (const auto given = notes.shapes.find(port.name); given != notes.shapes.end()) return given->second;
  if (!port.has_rank)
    model.fail(
        fmt::format("the shape of {} is not stated. Give it under \"shapes\" in its JSON file.", port.name));
  const std::optional<PictureInput> input = PictureInput::of(port);
  const int multiple = notes.multiple > 0 ? notes.multiple : kTimedMultiple;
  Size size{divide_up(picture.width, multiple) * multiple, divide_up(picture.height, multiple) * multiple};
  if (input && input->is_clip()) size = kClipSize;
  if (notes.size.area() > 0) size = notes.size;
  if (input)
    return input->shape(input->size_or(size),
                        input->frames_or(notes.frames > 0 ? notes.frames : kOpenLength));
  Dims shape = port.shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != kOpen) continue;
    shape[axis] = axis == 0 ? 1 : kOpenLength;
    if (shape.size() == 4 && axis >= 2) shape[axis] = axis == 2 ? size.height : size.width;
  }
  return shape;
}

// Runs a network on the same made-up inputs for each frame.
class TimingTask final : public StageTask, ForwardStage {
 public:
  TimingTask(ModelFile file, std::string hint, const TaskContext& context)
      : ForwardStage(context.frames),
        context_(context),
        hint_(std::move(hint)),
        network_(std::move(file), context.networks) {
    const ModelFile& model = network_.model();
    if (!context.out.empty()) {
      model.fail(fmt::format("it is run for timing only, so there is nothing to write to {}. {}", context.out,
                             hint_.empty() ? "Leave out --out." : hint_));
    }
    for (const auto& [name, shape] : model.notes.shapes) {
      if (std::ranges::count(model.signature.inputs, name, &Port::name) == 0)
        model.fail(
            fmt::format("{} gives a shape for '{}', but it has no such input.", model.notes.path, name));
    }
    for (const Port& port : model.signature.inputs)
      model.require_room(
          inputs_.emplace_back(Tensor{choose_shape(port, model, context.clip.info().size)}).shape);
    if (context.networks.raw_outputs != nullptr) picture_ = PictureInput::only_one_of(model);
    if (picture_ && picture_->is_clip()) picture_.reset();
  }

  Stage& stage() override { return *this; }

  StageReport finish(FrameRange /*frames_done*/) override {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < std::min(inputs_.size(), kMostInputsNamed); ++i)
      parts.push_back(network_.model().signature.inputs[i].name + ' ' + describe_dims(inputs_[i].shape));
    if (inputs_.size() > kMostInputsNamed) parts.emplace_back("and more");
    StageReport report{fmt::format("Model    {}: timing only, on {}: {}\n", network_.model().name(),
                                   picture_ ? "the picture" : "made-up inputs", join(parts, ", ")),
                       {figure()}};
    if (!hint_.empty()) report.lines += fmt::format("         {}\n", hint_);
    if (context_.networks.raw_outputs != nullptr && !picture_)
      report.warnings.push_back(network_.model().path +
                                ": its raw outputs come from made-up inputs, and not from the pictures.");
    return report;
  }

 private:
  static Figure figure() { return {"timing_only", "Network", 1, "timing only"}; }

  bool uses_planes() const override { return picture_.has_value(); }
  bool takes_any_size() const override { return true; }
  void end_run() noexcept override { feed_.end(); }

  void launch_frame(const Frame& frame) override {
    if (picture_) feed_.launch(frame);
  }

  PreprocessPlan plan(Size picture) const {
    const Dims& shape = inputs_.front().shape;
    const std::size_t rows = picture_->has_channels_last() ? 1 : 2;
    return picture_->stretch(picture,
                             {static_cast<int>(shape.at(rows + 1)), static_cast<int>(shape.at(rows))},
                             network_.model(), kImageNet);
  }

  void begin(Backend& backend, Size /*picture*/) override {
    if (picture_) feed_.begin(backend);
    if (context_.on_result || !values_.empty()) return;
    network_.open(backend.cuda_queue());
    const ScopedSpan span(context_.recorder, kMakeUp);
    std::minstd_rand random;
    std::uniform_real_distribution<float> fraction;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      // 1 is safe as an index, a mask and a divisor.
      std::vector<float>& values =
          values_.emplace_back(static_cast<std::size_t>(count_elements(inputs_[i].shape)), 1.0F);
      if (!network_.model().signature.inputs[i].is_whole())
        std::ranges::generate(values, [&] { return fraction(random); });
      inputs_[i].values = values;
    }
  }

  void collect_frame(const Frame& frame) override {
    if (context_.on_result) {
      context_.on_result({.frame = frame.index, .figures = {figure()}});
    } else if (picture_) {
      network_.run(std::array{feed_.tensor_for(*picture_)}, {});
    } else {
      network_.run(inputs_, {});
    }
  }

  TaskContext context_;
  std::string hint_;
  Network network_;
  std::vector<Tensor> inputs_;
  std::vector<std::vector<float>> values_;
  // Outputs that are kept must come from the picture, where that is all that it takes.
  std::optional<PictureInput> picture_;
  PictureFeed feed_{[this](Size picture) { return plan(picture); }};
};

}  // namespace

std::unique_ptr<StageTask> make_timing_task(ModelFile model, std::string hint, const TaskContext& context) {
  return std::make_unique<TimingTask>(std::move(model), std::move(hint), context);
}

}  // namespace phaselens
