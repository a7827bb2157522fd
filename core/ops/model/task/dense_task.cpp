#include <fmt/core.h>

#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/file_names.h"
#include "core/formats/npy_stack.h"
#include "core/formats/output_folder.h"
#include "core/inference/raw_outputs.h"
#include "core/media/png_writer.h"
#include "core/ops/model/task/dense_view.h"
#include "core/ops/model/task/feature_map.h"
#include "core/ops/model/task/model_tasks.h"
#include "core/pipeline/forward_stage.h"

namespace phaselens {
namespace {

const Activity kWrite{Phase::host, "output", "write dense output"};

using View = DenseViewParams::Kind;

// Runs a network that gives values for each pixel, or a feature for each patch.
class DenseTask final : public StageTask, ForwardStage {
 public:
  DenseTask(ModelFile model, const Settings& settings, const TaskContext& context, bool gives_features)
      : ForwardStage(context.frames),
        view_(settings),
        context_(context),
        gives_features_(gives_features),
        network_(std::move(model), context.networks, settings.integer("size"),
                 gives_features ? DenseNetwork::ThreeAxes::tokens : DenseNetwork::ThreeAxes::map) {
    if (gives_features && view_.kind == View::automatic) view_.kind = View::components;
    if (view_.kind == View::similarity && view_.point) check_point(*view_.point);
    if (!context.out.empty()) open_output();
  }

  Stage& stage() override { return *this; }

  StageReport finish(FrameRange /*frames_done*/) override {
    const auto [width, height] = network_.feed().size();
    StageReport report{fmt::format("Model    {}: {}, {} from {}x{}\n", network_.model().name(),
                                   gives_features_ ? "features" : "dense output",
                                   describe_dims(output_shape_), width, height)};
    if (view_.point && view_.kind != View::similarity && !context_.out.empty())
      report.warnings.emplace_back("Only the similarity view uses the point.");
    if (array_) array_->commit();
    if (picture_) picture_->commit();
    if (folder_) folder_->commit();
    if (!context_.out.empty()) {
      report.lines += fmt::format("Output   {}: {}\n", context_.out,
                                  array_ ? "float32 " + describe_shape(array_->shape()) : "as it is drawn");
    }
    return report;
  }

 private:
  void check_point(const ClickedPoint& point) {
    const ClipInfo& clip = context_.clip.info();
    // A stream's frames pass, so there the place is all that is kept.
    if (clip.is_live) view_.point->frame.reset();
    const std::string fault =
        validate(Anchor{point.frame.value_or(0), point.x, point.y}, clip, clip.all_frames());
    if (!fault.empty())
      throw Error(fmt::format("{}: the point to compare with cannot be used: {}.", clip.path, fault));
  }

  FrameResult show(int frame, const DenseMap& map) {
    if (view_.kind == View::similarity && view_.point && view_.point->frame &&
        view_.clicked_feature.empty()) {
      const auto [x, y, clicked] = *view_.point;
      view_.clicked_feature =
          clicked == frame ? feature_at(map, x, y) : feature_at(run_aside(*clicked), x, y);
    }
    return show_dense(frame, map, network_.model(), view_);
  }

  DenseMap run_aside(int frame) {
    const RawOutputs::Pause pause(context_.networks.raw_outputs);
    return network_.run_alone(context_.clip.make_reader(1)->read(frame, context_.networks.stop));
  }

  void open_output() {
    const std::string& path = context_.out;
    const std::string ending = output_ending(path, ".npy");
    if (std::error_code ignored; ending.empty() || std::filesystem::is_directory(path, ignored)) {
      folder_.emplace(path, context_.clip.files());
    } else if (ending == ".npy") {
      array_.emplace(path, require_length(context_));
    } else if (ending == ".png" && context_.frames.count() == 1) {
      picture_.emplace(path);
    } else {
      throw Error(path +
                  ": dense output cannot be written so. Use .npy, a folder, or .png for a single frame.");
    }
  }

  bool takes_any_size() const override { return true; }
  void begin(Backend& backend, Size /*picture*/) override { network_.begin(backend); }
  void launch_frame(const Frame& frame) override { network_.feed().launch(frame); }
  void end_run() noexcept override { network_.feed().end(); }

  void collect_frame(const Frame& frame) override {
    // A repeat gives the same again.
    const bool is_written = !context_.out.empty() && frame.index >= written_until_;
    const Tensor output = network_.run(is_written || context_.on_result);
    output_shape_ = output.shape;
    if (context_.on_result) context_.on_result(show(frame.index, network_.map_of(output)));
    if (!is_written) return;
    const ScopedSpan span(context_.recorder, kWrite);
    write(frame.index, network_.map_of(output));
    written_until_ = frame.index + 1;
  }

  void write(int frame, const DenseMap& map) {
    const auto [width, height] = map.size();
    if (array_) {
      network_.model().require_room({map.channels(), height, width});
      const std::array sides{map.channels(), height, width};
      array_->write(frame - context_.frames.begin, {sides.begin(), sides.end()}, map.values());
      return;
    }
    Image<Rgb> drawn(map.size());
    std::ranges::transform(show(frame, map).overlay.pixels(), drawn.view().data,
                           [](Rgba over) { return Rgb{over.r, over.g, over.b}; });
    const std::string bytes = encode_png(std::as_const(drawn).view());
    picture_ ? picture_->write(bytes) : folder_->write(frame_file_name(frame), bytes);
  }

  DenseViewParams view_;
  TaskContext context_;
  bool gives_features_;
  DenseNetwork network_;
  Dims output_shape_;
  int written_until_ = 0;
  std::optional<NpyStack> array_;
  std::optional<OutputFile> picture_;
  std::optional<OutputFolder> folder_;
};

}  // namespace

std::unique_ptr<StageTask> make_dense_task(ModelFile model, const Settings& settings,
                                           const TaskContext& context) {
  return std::make_unique<DenseTask>(std::move(model), settings, context, false);
}

std::unique_ptr<StageTask> make_features_task(ModelFile model, const Settings& settings,
                                              const TaskContext& context) {
  return std::make_unique<DenseTask>(std::move(model), settings, context, true);
}

}  // namespace phaselens
