#include "core/ops/model/task/box_outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/ops/model/task/probabilities.h"

namespace phaselens {
namespace {

constexpr int kCorners = 4;
// YOLO's newer exports suppress overlaps themselves, and list four corners, a score and a class.
constexpr int kListedFields = 6;

// The cells of YOLO's three grids.
std::int64_t count_cells(Size input) {
  std::int64_t cells = 0;
  for (const int stride : {8, 16, 32})
    cells += std::int64_t{divide_up(input.width, stride)} * divide_up(input.height, stride);
  return cells;
}

// YOLOv5 and YOLOv7 have three anchors in each cell, and a score for there being any object.
bool has_objectness(std::int64_t boxes, Size input) { return boxes == 3 * count_cells(input); }

bool holds_boxes(const Port& port) {
  return !port.shape.empty() && port.shape.size() <= 3 &&
         (port.shape.back() == kCorners || port.shape.back() == kOpen);
}

[[noreturn]] void refuse(const ModelFile& model, const Tensor& given, std::string_view needed) {
  model.fail(fmt::format(
      "as a detector it should give {}, but gave {}. Check the export, or set Adapter (--adapter) to timing.",
      needed, describe_dims(given.shape)));
}

Detection around_centre(std::ptrdiff_t class_index, float score, float x, float y, float width,
                        float height) {
  return {static_cast<int>(class_index), score, x - width / 2, y - height / 2, x + width / 2, y + height / 2};
}

int class_number(float value) { return value > 0 ? static_cast<int>(std::min(value, 1e9F)) : 0; }

// Of the first picture in a batch.
std::span<const float> first_item(const Tensor& tensor, std::size_t rank_without_batch) {
  const bool has_batch = tensor.shape.size() > rank_without_batch && tensor.shape[0] > 0;
  return tensor.values.first(tensor.values.size() / (has_batch ? tensor.shape[0] : 1));
}

std::vector<Detection> decode_detr(const Tensor& logits, const Tensor& boxes, const ModelFile& model,
                                   Size input, float least) {
  const std::span<const float> places = first_item(boxes, 2);
  const std::size_t queries = places.size() / kCorners;
  const std::size_t classes = logits.shape.empty() ? 0 : logits.shape.back();
  if (classes == 0 || first_item(logits, 2).size() != queries * classes)
    refuse(model, logits, "a row of logits for each box");
  // DETR's last class is "no object". Its successors have none, and a sigmoid for each class.
  const bool has_sigmoid =
      model.notes.has_sigmoid.value_or(classes == 1 || model.notes.labels.size() == classes);
  const auto width = static_cast<float>(input.width);
  const auto height = static_cast<float>(input.height);
  std::vector<Detection> found;
  std::vector<float> row(classes);
  for (std::size_t query = 0; query < queries; ++query) {
    std::ranges::copy(logits.values.subspan(query * classes, classes), row.begin());
    if (!has_sigmoid) apply_softmax(row);
    const auto best = std::max_element(row.begin(), row.end() - (has_sigmoid ? 0 : 1));
    const float score = has_sigmoid ? 1 / (1 + std::exp(-*best)) : *best;
    const float* box = &places[kCorners * query];
    if (score > least)
      found.push_back(around_centre(best - row.begin(), score, box[0] * width, box[1] * height,
                                    box[2] * width, box[3] * height));
  }
  return found;
}

// YOLO's one output, whichever way round it is.
class YoloTable {
 public:
  // A graph that leaves the count of its rows open lists a box in each, however few there are.
  YoloTable(const Tensor& output, Size input, bool has_open_rows)
      : values_(output.values), fields_(output.shape[1]), boxes_(output.shape[2]) {
    is_by_box_ = fields_ == count_cells(input) || has_objectness(fields_, input) ||
                 (boxes_ == kListedFields && (has_open_rows || fields_ > 2 * boxes_) && has_class_numbers());
    if (is_by_box_) std::swap(fields_, boxes_);
  }

  std::int64_t fields() const { return fields_; }
  std::int64_t boxes() const { return boxes_; }
  bool is_listed(Size input) const {
    return is_by_box_ && fields_ == kListedFields && boxes_ != count_cells(input) &&
           !has_objectness(boxes_, input);
  }
  float at(std::int64_t box, std::int64_t field) const {
    return values_[is_by_box_ ? box * fields_ + field : field * boxes_ + box];
  }

 private:
  bool has_class_numbers() const {
    for (std::size_t i = kListedFields - 1; i < values_.size(); i += kListedFields) {
      if (values_[i] != std::floor(values_[i])) return false;
    }
    return true;
  }

  std::span<const float> values_;
  std::int64_t fields_;
  std::int64_t boxes_;
  bool is_by_box_ = false;
};

// Mask coefficients or key points may follow the classes' scores.
std::int64_t count_classes(std::int64_t fields_left, std::span<const Tensor> outputs,
                           const ModelFile& model) {
  if (!model.signature.class_names.empty() && !model.notes.labels.empty())
    return std::min(fields_left, std::ssize(model.notes.labels));
  const Dims& last = outputs.back().shape;
  const bool has_prototypes = outputs.size() == 2 && last.size() == 4 && last[1] < fields_left;
  return fields_left - (has_prototypes ? last[1] : 0);
}

std::vector<Detection> decode_yolo(std::span<const Tensor> outputs, std::size_t index, const ModelFile& model,
                                   Size input, float least) {
  constexpr std::string_view kNeeded = "[1, 4 + classes, N], with scores from 0 to 1";
  const Tensor& output = outputs[index];
  if (output.shape.size() != 3) refuse(model, output, kNeeded);
  if (output.values.empty()) return {};
  const Dims& stated = model.signature.outputs[index].shape;
  const YoloTable table(output, input, stated.size() == 3 && stated[1] == kOpen);
  const bool is_listed = table.is_listed(input);
  const int first =
      kCorners + (has_objectness(table.boxes(), input) && table.fields() > kCorners + 1 ? 1 : 0);
  const std::int64_t classes = is_listed ? 1 : count_classes(table.fields() - first, outputs, model);
  if (classes < 1) refuse(model, output, kNeeded);
  // Class by class, which is how the usual layout lies in memory.
  std::vector<float> best(table.boxes(), -INFINITY);
  std::vector<int> best_class(table.boxes());
  for (int class_index = 0; class_index < classes; ++class_index) {
    for (std::int64_t box = 0; box < table.boxes(); ++box) {
      const float score = table.at(box, first + class_index);
      best_class[box] = score > best[box] ? class_index : best_class[box];
      best[box] = std::max(best[box], score);
    }
  }
  constexpr float kSlack = 0.01F;
  std::vector<Detection> found;
  for (std::int64_t box = 0; box < table.boxes(); ++box) {
    if (best[box] < -kSlack || best[box] > 1 + kSlack) refuse(model, output, kNeeded);
    const auto at = [&](int field) { return table.at(box, field); };
    const float score = best[box] * (first > kCorners ? at(kCorners) : 1);
    if (score <= least) continue;
    found.push_back(is_listed
                        ? Detection{class_number(at(kListedFields - 1)), score, at(0), at(1), at(2), at(3)}
                        : around_centre(best_class[box], score, at(0), at(1), at(2), at(3)));
  }
  return found;
}

std::vector<Detection> decode_listed(const Tensor& boxes, const Tensor& scores, const Tensor* labels,
                                     const ModelFile& model, float least) {
  const std::span<const float> corners = first_item(boxes, 2);
  const std::size_t count = corners.size() / kCorners;
  for (const Tensor* each : {&scores, labels}) {
    if (each != nullptr && each->values.size() * kCorners != boxes.values.size())
      refuse(model, *each, "one score and one label for each box");
  }
  std::vector<Detection> found;
  for (std::size_t i = 0; i < count; ++i) {
    const float* box = &corners[kCorners * i];
    if (scores.values[i] > least)
      found.push_back({labels != nullptr ? class_number(labels->values[i]) : 0, scores.values[i], box[0],
                       box[1], box[2], box[3]});
  }
  return found;
}

}  // namespace

std::optional<BoxOutputs> BoxOutputs::of(const ModelFile& model, Size input) {
  const std::vector<Port>& ports = model.signature.outputs;
  const auto boxes = model.find_output({"boxes", "pred_boxes", "bboxes", "det_boxes"});
  if (boxes && holds_boxes(ports[*boxes])) {
    if (const auto logits = model.find_output({"logits", "pred_logits"}))
      return BoxOutputs{BoxForm::detr, *boxes, logits};
    if (const auto scores = model.find_output({"scores", "det_scores"}))
      return BoxOutputs{BoxForm::listed, *boxes, scores,
                        model.find_output({"labels", "classes", "det_classes"})};
  }
  const std::size_t first = model.find_output({"output", "output0"}).value_or(0);
  const Port& port = ports[first];
  if (port.shape.size() != 3 || !port.is_numeric() || port.is_whole()) return std::nullopt;
  const std::int64_t rows = port.shape[1];
  const std::int64_t columns = port.shape[2];
  const auto counts_boxes = [&](std::int64_t length) {
    return length > 0 && (length == count_cells(input) || has_objectness(length, input));
  };
  if (rows != kOpen && rows <= kCorners) return std::nullopt;
  const bool is_evident = port.name == "output0" || counts_boxes(columns) || counts_boxes(rows);
  return BoxOutputs{.boxes = first, .is_evident = is_evident};
}

std::vector<std::size_t> BoxOutputs::all() const {
  std::vector<std::size_t> indexes{boxes};
  for (const auto& other : {scores, labels}) {
    if (other) indexes.push_back(*other);
  }
  return indexes;
}

std::vector<Detection> BoxOutputs::decode(std::span<const Tensor> outputs, const ModelFile& model, Size input,
                                          float least_score) const {
  for (const std::size_t output : all()) {
    if (std::ranges::any_of(outputs[output].values, [](float value) { return std::isnan(value); }))
      model.fail("it gave NaN. Check the export, and \"mean\" and \"std\" in its JSON file.");
  }
  if (form == BoxForm::yolo) return decode_yolo(outputs, boxes, model, input, least_score);
  const Tensor& places = outputs[boxes];
  if (places.shape.empty() || places.shape.back() != kCorners)
    refuse(model, places, "four numbers for each box");
  if (form == BoxForm::detr) return decode_detr(outputs[*scores], places, model, input, least_score);
  return decode_listed(places, outputs[*scores], labels ? &outputs[*labels] : nullptr, model, least_score);
}

}  // namespace phaselens
