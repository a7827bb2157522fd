#include <fmt/core.h>

#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/file_names.h"
#include "core/formats/npy_stack.h"
#include "core/formats/output_folder.h"
#include "core/media/png_writer.h"
#include "core/ops/model/task/dense_view.h"
#include "core/ops/model/task/model_tasks.h"
#include "core/pipeline/forward_stage.h"

namespace phaselens {
namespace {

const Activity kWrite{Phase::host, "output", "write dense output"};

// Runs a network that gives values for each pixel.
class DenseTask final : public StageTask, ForwardStage {
 public:
  DenseTask(ModelFile model, const Settings& settings, const TaskContext& context)
      : ForwardStage(context.frames),
        view_(settings),
        context_(context),
        network_(std::move(model), context.networks, settings.integer("size")) {
    if (!context.out.empty()) open_output();
  }

  Stage& stage() override { return *this; }

  StageReport finish(FrameRange /*frames_done*/) override {
    const auto [width, height] = network_.feed().size();
    StageReport report{fmt::format("Model    {}: dense output, {} from {}x{}\n", network_.model().name(),
                                   describe_dims(output_shape_), width, height)};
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
    if (context_.on_result)
      context_.on_result(show_dense(frame.index, network_.map_of(output), network_.model(), view_));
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
    std::ranges::transform(show_dense(frame, map, network_.model(), view_).overlay.pixels(),
                           drawn.view().data, [](Rgba over) { return Rgb{over.r, over.g, over.b}; });
    const std::string bytes = encode_png(std::as_const(drawn).view());
    picture_ ? picture_->write(bytes) : folder_->write(frame_file_name(frame), bytes);
  }

  DenseViewParams view_;
  TaskContext context_;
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
  return std::make_unique<DenseTask>(std::move(model), settings, context);
}

}  // namespace phaselens
