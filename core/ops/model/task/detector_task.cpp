#include <fmt/core.h>

#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/csv_table.h"
#include "core/formats/file_names.h"
#include "core/formats/output_file.h"
#include "core/ops/model/task/detector.h"
#include "core/ops/model/task/model_tasks.h"
#include "core/pipeline/forward_stage.h"

namespace phaselens {
namespace {

const Activity kWrite{Phase::host, "output", "write boxes"};

constexpr std::size_t kMostClassesNamed = 8;
constexpr float kFarOutside = 1e6F;

FrameResult show_boxes(int frame, const std::vector<Detection>& found, const ModelFile& model) {
  const auto pixel = [](float place) {
    return static_cast<int>(std::lround(std::clamp(place, -kFarOutside, kFarOutside)));
  };
  FrameResult result{.frame = frame, .has_detections = true};
  for (const auto& [index, score, left, top, right, bottom] : found) {
    result.output.insert(result.output.end(), {left, top, right, bottom});
    result.boxes.push_back({pixel(left), pixel(top), pixel(right), pixel(bottom), label_color(index),
                            model.label(index), score});
  }
  result.figures = {{"boxes", "Boxes", static_cast<double>(found.size()), std::to_string(found.size())}};
  return result;
}

// Finds the objects on each frame.
class DetectorTask final : public StageTask, ForwardStage {
 public:
  DetectorTask(ModelFile model, const Settings& settings, const TaskContext& context)
      : ForwardStage(context.frames),
        context_(context),
        detector_(std::move(model), context.networks,
                  {settings.integer("size"), settings.real("score"), settings.real("overlap")}) {
    if (context.out.empty()) return;
    if (output_ending(context.out, ".csv") != ".csv")
      throw Error(context.out +
                  ": a detector's boxes cannot be written so. End the name in .csv, or save its raw outputs "
                  "as .npz (--raw-out).");
    table_.emplace(context.out).write("frame,class,label,score,x,y,width,height\n");
  }

  Stage& stage() override { return *this; }

  StageReport finish(FrameRange /*frames_done*/) override {
    std::int64_t total = 0;
    std::vector<std::pair<int, std::int64_t>> classes(boxes_by_class_.begin(), boxes_by_class_.end());
    std::ranges::stable_sort(classes, {}, [](const auto& entry) { return -entry.second; });
    std::vector<std::string> parts;
    for (const auto& [index, count] : classes) {
      total += count;
      if (parts.size() < kMostClassesNamed)
        parts.push_back(fmt::format("{} {}", shorten(detector_.model().label(index), 40), count));
    }
    if (classes.size() > parts.size()) parts.emplace_back("and others");
    StageReport report{fmt::format("Model    {}: {}\nBoxes    {} in {}{}{}\n", detector_.model().name(),
                                   detector_.describe(), total, counted(std::ssize(boxes_by_frame_), "frame"),
                                   parts.empty() ? "" : ": ", join(parts, ", ")),
                       {{"total_boxes", "All boxes", static_cast<double>(total), std::to_string(total)}},
                       {{"boxes", boxes_by_frame_}},
                       detector_.warnings()};
    if (!table_) return report;
    table_->commit();
    report.lines += fmt::format("Output   {}: the boxes, in the picture's pixels\n", context_.out);
    return report;
  }

 private:
  bool takes_any_size() const override { return true; }
  void begin(Backend& backend, Size /*picture*/) override { detector_.begin(backend); }
  void end_run() noexcept override { detector_.feed().end(); }
  void launch_frame(const Frame& frame) override { detector_.feed().launch(frame); }

  void collect_frame(const Frame& frame) override {
    const std::vector<Detection> found = detector_.detect();
    if (context_.on_result) context_.on_result(show_boxes(frame.index, found, detector_.model()));
    // A repeat gives the same again, and a preview is never reported on.
    if (context_.purpose == Purpose::preview ||
        frame.index - context_.frames.begin < std::ssize(boxes_by_frame_))
      return;
    boxes_by_frame_.push_back(static_cast<double>(found.size()));
    for (const Detection& box : found) ++boxes_by_class_[box.class_index];
    if (!table_) return;
    const ScopedSpan span(context_.recorder, kWrite);
    for (const auto& [index, score, left, top, right, bottom] : found) {
      table_->write(fmt::format("{},{},{},{:.6f},{:.3f},{:.3f},{:.3f},{:.3f}\n", frame.index, index,
                                csv_text(detector_.model().label(index)), score, left, top, right - left,
                                bottom - top));
    }
  }

  TaskContext context_;
  Detector detector_;
  std::optional<OutputFile> table_;
  std::vector<double> boxes_by_frame_;
  std::map<int, std::int64_t> boxes_by_class_;
};

}  // namespace

std::unique_ptr<StageTask> make_detector_task(ModelFile model, const Settings& settings,
                                              const TaskContext& context) {
  return std::make_unique<DetectorTask>(std::move(model), settings, context);
}

}  // namespace phaselens
