#include "core/ops/model/task/class_results.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/csv_table.h"
#include "core/formats/file_names.h"
#include "core/formats/json_output.h"
#include "core/ops/model/task/model_tasks.h"

namespace phaselens {
namespace {

const Activity kWrite{Phase::host, "output", "write scores"};
constexpr Rgb kBarColor{255, 224, 64};

}  // namespace

ClassResults::ClassResults(const Classifier& classifier, const TaskContext& context, int items)
    : classifier_(classifier), recorder_(context.recorder), path_(context.out), items_(items) {
  if (path_.empty()) return;
  const std::string ending = output_ending(path_, ".csv");
  if (ending == ".npy") {
    require_length(context);
    array_.emplace(path_, static_cast<std::size_t>(items) * classifier.crops());
    return;
  }
  is_json_ = ending == ".json";
  if (!is_json_ && ending != ".csv")
    throw Error(path_ + ": a classifier's scores cannot be written so. End the name in .npy, .csv or .json.");
  table_.emplace(path_).write(is_json_ ? "[" : "frame,rank,class,label,probability\n");
}

std::vector<float> ClassResults::add(int item, int first_frame, std::span<const std::vector<float>> crops) {
  MeanScores own;
  for (const std::vector<float>& scores : crops) own.add(scores);
  std::vector<float> probabilities = own.probabilities();
  is_added_.resize(std::max<std::size_t>(is_added_.size(), item + 1));
  if (is_added_[item]) return probabilities;
  is_added_[item] = true;
  mean_.add(probabilities);
  if (path_.empty()) return probabilities;
  const ScopedSpan span(recorder_, kWrite);
  if (table_) write_top_five(first_frame, probabilities);
  // In the order of the preprocess stage's tensor.
  for (std::size_t crop = 0; array_ && crop < crops.size(); ++crop)
    array_->write(crop * items_ + item, {crops[crop].size()}, crops[crop]);
  return probabilities;
}

void ClassResults::write_top_five(int frame, std::span<const float> probabilities) {
  int rank = 0;
  for (const auto [index, share] : top_five(probabilities)) {
    const std::string label = classifier_.model().label(index);
    const bool is_first = ++rank == 1 && mean_.count() == 1;
    table_->write(
        is_json_
            ? fmt::format(R"({}{{"frame": {}, "rank": {}, "class": {}, "label": {}, "probability": {}}})",
                          is_first ? "\n  " : ",\n  ", frame, rank, index, json_string(label), share)
            : fmt::format("{},{},{},{},{}\n", frame, rank, index, csv_text(label), share));
  }
}

StageReport ClassResults::finish(const std::string& description) {
  const ModelFile& model = classifier_.model();
  const std::vector<float> shares = probabilities();
  StageReport report{fmt::format("Model    {}: {}\n", model.name(), description)};
  for (const auto [index, share] : top_five(shares)) {
    const std::string label = model.label(index);
    report.lines += fmt::format("{:<9}{:5.1f}%  {}\n", report.figures.empty() ? "Top five" : "", 100 * share,
                                shorten(label, 100));
    report.per_frame["top_probabilities"].push_back(share);
    report.per_frame["top_classes"].push_back(index);
    if (report.figures.empty())
      report.figures.push_back({"top_class", "Top class", static_cast<double>(index), shorten(label, 20)});
  }
  if (const std::size_t named = model.notes.labels.size();
      named > 0 && !shares.empty() && named != shares.size()) {
    report.warnings.push_back(
        fmt::format("{}: it has {}, but {} scores {} classes, so the names may be wrong.",
                    model.notes.labels_path.empty() ? model.notes.path : model.notes.labels_path,
                    counted(static_cast<std::int64_t>(named), "label"), model.name(), shares.size()));
  }
  if (is_json_) table_->write("\n]\n");
  if (table_) table_->commit();
  if (array_) array_->commit();
  if (!path_.empty())
    report.lines += fmt::format("Output   {}: {}\n", path_,
                                array_ ? "float32 " + describe_shape(array_->shape()) : "the top five");
  return report;
}

FrameResult show_classes(const Frame& frame, const Classifier& classifier, std::vector<float> probabilities) {
  FrameResult result{frame.index, std::move(probabilities)};
  const PreprocessPlan plan = classifier.plan(frame.size());
  for (int crop = 0; crop < plan.crops; ++crop) {
    const CropBox box = crop_box(plan, crop);
    result.boxes.push_back({box.left, box.top, box.right, box.bottom, box.color});
  }
  result.ranking_title = classifier.model().name();
  for (const auto [index, share] : top_five(result.output))
    result.ranking.push_back({classifier.model().label(index), share, kBarColor});
  return result;
}

}  // namespace phaselens
