#include "core/ops/model/task/detector.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace phaselens {
namespace {

const Activity kLetterbox{Phase::host, "model", "letterbox"};
const Activity kDecode{Phase::host, "model", "decode boxes"};
const Activity kSuppress{Phase::host, "model", "non-maximum suppression"};

// Inputs that some exports have beside the picture: DETR's of the pixels that are no padding, and RT-DETR's
// of the size to scale boxes to.
const PortNames kPixelMask{"pixel_mask"};
const PortNames kTargetSize{"orig_target_sizes"};

// As their publishers' code has them.
constexpr int kDetrShortSide = 800;
constexpr int kDetrLongestSide = 1333;
constexpr int kYoloLongSide = 640;
constexpr int kYoloMultiple = 32;
constexpr float kYoloPadding = 114;
constexpr double kYoloScore = 0.25;
constexpr double kUsualScore = 0.5;
constexpr double kUsualOverlap = 0.5;
constexpr Normalisation kZeroToOne{{0, 0, 0}, {255, 255, 255}};

std::optional<std::size_t> find_picture(const ModelFile& model) {
  std::vector<std::size_t> others;
  for (std::size_t i = 0; i < model.signature.inputs.size(); ++i) {
    if (i != model.find_input(kPixelMask) && i != model.find_input(kTargetSize)) others.push_back(i);
  }
  return others.size() == 1 ? std::optional(others.front()) : std::nullopt;
}

// torchvision's detectors take a picture with no batch axis.
std::optional<PictureInput> as_picture(Port port) {
  if (port.shape.size() == 3 && port.shape[0] == 3) port.shape.insert(port.shape.begin(), 1);
  const std::optional<PictureInput> input = PictureInput::of(port);
  return input && !input->is_clip() ? input : std::nullopt;
}

BoxOutputs require_boxes(const ModelFile& model) {
  if (const std::optional<BoxOutputs> outputs = Detector::find_boxes(model)) return *outputs;
  model.fail(
      "a detector takes one picture, and gives logits and pred_boxes; or boxes, scores and labels; or [1, 4 "
      "+ classes, N]. "
      "Export it so, or map its names in the JSON file beside it.");
}

float first_given(double asked, double noted, double usual) {
  return static_cast<float>(asked > 0 ? asked : noted > 0 ? noted : usual);
}

Size scaled(Size size, double scale) {
  const auto side = [&](int own) { return std::max(static_cast<int>(std::lround(own * scale)), 1); };
  return {side(size.width), side(size.height)};
}

}  // namespace

std::optional<BoxOutputs> Detector::find_boxes(const ModelFile& model) {
  const std::optional<std::size_t> picture = find_picture(model);
  const std::optional<PictureInput> input =
      picture ? as_picture(model.signature.inputs[*picture]) : std::nullopt;
  return input ? BoxOutputs::of(model, input->size_or(model.notes.size)) : std::nullopt;
}

Detector::Detector(ModelFile file, const NetworkHost& host, const DetectorParams& params)
    : network_(std::move(file), host),
      recorder_(host.recorder),
      outputs_(require_boxes(model())),
      picture_input_(*find_picture(model())),
      input_(*as_picture(model().signature.inputs[picture_input_])),
      short_side_(params.short_side),
      least_score_(first_given(params.least_score, model().notes.score,
                               outputs_.form == BoxForm::yolo ? kYoloScore : kUsualScore)),
      overlap_(first_given(params.overlap, model().notes.overlap, kUsualOverlap)) {}

Detector::Layout Detector::lay_out(Size picture) const {
  const ModelNotes& notes = model().notes;
  const BoxForm form = outputs_.form;
  const double shorter = std::min(picture.width, picture.height);
  const double longer = std::max(picture.width, picture.height);
  double scale = 1;
  if (form == BoxForm::detr) scale = std::min(kDetrShortSide / shorter, kDetrLongestSide / longer);
  if (form == BoxForm::yolo) scale = kYoloLongSide / longer;
  if (const int side = short_side_ > 0 ? short_side_ : notes.resize; side > 0) scale = side / shorter;
  const int multiple = notes.multiple > 0 ? notes.multiple : form == BoxForm::yolo ? kYoloMultiple : 1;
  const auto [width, height] = scaled(picture, scale);
  const bool is_given = short_side_ == 0 && notes.size.area() > 0;
  const Size input = input_.size_or(
      is_given ? notes.size
               : Size{divide_up(width, multiple) * multiple, divide_up(height, multiple) * multiple});
  if (form != BoxForm::yolo) return {input, input};
  return {input,
          scaled(picture, std::min(1.0 * input.width / picture.width, 1.0 * input.height / picture.height))};
}

PreprocessPlan Detector::plan(Size picture) {
  layout_ = lay_out(picture);
  padded_.clear();
  model().require_room(input_.shape(layout_.input));
  return input_.stretch(picture, layout_.resized, model(),
                        outputs_.form == BoxForm::detr ? kImageNet : kZeroToOne);
}

void Detector::begin(Backend& backend) {
  network_.open(backend.cuda_queue());
  feed_.begin(backend, outputs_.form != BoxForm::yolo && network_.takes_on_device(picture_input_) &&
                           input_.takes_plain_picture());
}

void Detector::begin_alone(Backend& backend) {
  network_.open(backend.cuda_queue());
  feed_.begin(
      [this](const PreprocessPlan& plan) { return make_cpu_preprocessor({plan}, this_thread_, recorder_); });
}

Tensor Detector::letterbox() {
  const ScopedSpan span(recorder_, kLetterbox);
  const PreprocessPlan& from = feed_.plan();
  PreprocessPlan to = from;
  to.crop_width = layout_.input.width;
  to.crop_height = layout_.input.height;
  if (padded_.empty()) {
    const std::array grey{kYoloPadding * to.gain.r + to.bias.r, kYoloPadding * to.gain.g + to.bias.g,
                          kYoloPadding * to.gain.b + to.bias.b};
    const std::size_t area = layout_.input.area();
    padded_.resize(3 * area);
    for (std::size_t i = 0; i < padded_.size(); ++i) padded_[i] = grey[to.channels_last ? i % 3 : i / area];
  }
  const int planes = to.channels_last ? 1 : 3;
  for (int plane = 0; plane < planes; ++plane) {
    for (int y = 0; y < from.crop_height; ++y) {
      std::copy_n(&feed_.crops()[portable::tensor_index(from, 0, plane, 0, y)], 3 / planes * from.crop_width,
                  &padded_[portable::tensor_index(to, 0, plane, layout_.left(), layout_.top() + y)]);
    }
  }
  return input_.tensor(padded_, layout_.input);
}

std::vector<Tensor> Detector::make_inputs() {
  const std::vector<Port>& ports = model().signature.inputs;
  const auto [width, height] = layout_.input;
  std::vector<Tensor> inputs(ports.size());
  Tensor& picture = inputs[picture_input_] =
      layout_.resized == layout_.input ? feed_.tensor_for(input_) : letterbox();
  const std::int64_t batch = picture.shape.front();
  if (ports[picture_input_].shape.size() == 3) picture.shape.erase(picture.shape.begin());
  if (const auto mask = model().find_input(kPixelMask)) {
    Dims shape{batch, height, width};
    const Dims& stated = ports[*mask].shape;
    for (std::size_t axis = 0; axis < std::min(stated.size(), shape.size()); ++axis) {
      if (stated[axis] != kOpen) shape[axis] = stated[axis];
    }
    model().require_room(shape);
    ones_.resize(static_cast<std::size_t>(count_elements(shape)), 1);
    inputs[*mask] = {shape, ones_};
  }
  if (const auto target = model().find_input(kTargetSize))
    inputs[*target] = make_tensor({1, 2}, {static_cast<float>(width), static_cast<float>(height)});
  return inputs;
}

void Detector::move_to_picture(Detection& box) const {
  const auto move = [&](float& place, int start, int resized, int side) {
    place = (place - static_cast<float>(start)) * static_cast<float>(side) / static_cast<float>(resized);
    // Only YOLO's own code holds boxes within the picture.
    if (outputs_.form == BoxForm::yolo) place = std::clamp(place, 0.0F, static_cast<float>(side));
  };
  for (float* x : {&box.left, &box.right})
    move(*x, layout_.left(), layout_.resized.width, feed_.plan().source_width);
  for (float* y : {&box.top, &box.bottom})
    move(*y, layout_.top(), layout_.resized.height, feed_.plan().source_height);
}

std::vector<Detection> Detector::detect() {
  const std::vector<Tensor> outputs = network_.run(make_inputs(), {.read = outputs_.all()});
  std::vector<Detection> boxes;
  {
    const ScopedSpan span(recorder_, kDecode);
    boxes = outputs_.decode(outputs, model(), layout_.input, least_score_);
    std::ranges::stable_sort(boxes, std::greater(), &Detection::score);
  }
  if (outputs_.form == BoxForm::yolo) {
    const ScopedSpan span(recorder_, kSuppress);
    boxes = suppress_overlaps(boxes, overlap_);
  }
  for (Detection& box : boxes) {
    reach_ = std::max({reach_, box.right, box.bottom});
    move_to_picture(box);
  }
  std::erase_if(boxes, [](const Detection& box) {
    return !std::isfinite(box.left + box.top + box.right + box.bottom) || box.right <= box.left ||
           box.bottom <= box.top;
  });
  return boxes;
}

std::vector<Detection> Detector::detect_alone(const Frame& frame) {
  feed_.launch(frame.surface ? frame.surface->download() : frame);
  return detect();
}

std::string Detector::describe() const {
  constexpr std::array kForms{"in DETR's form", "in YOLO's form", "of boxes, scores and labels"};
  return fmt::format("a detector {}, on {}x{}{}; scores above {:.3g}",
                     kForms[static_cast<std::size_t>(outputs_.form)], layout_.input.width,
                     layout_.input.height, layout_.resized == layout_.input ? "" : ", letterboxed",
                     least_score_);
}

std::vector<std::string> Detector::warnings() const {
  constexpr float kLargestFraction = 1.5F;
  if (reach_ == 0 || reach_ > kLargestFraction) return {};
  return {
      model().path +
      ": every box lies between 0 and 1, but boxes are read as pixels. Export them as pixels of its input."};
}

}  // namespace phaselens
