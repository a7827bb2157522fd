#include "core/ops/model/task/dense_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/media/resize.h"
#include "core/ops/model/task/probabilities.h"

namespace phaselens {
namespace {

// With more channels than this, they are taken for features.
constexpr int kMostClasses = 255;
constexpr int kUsualMultiple = 32;

PictureInput require_picture_input(const ModelFile& model) {
  if (!DenseNetwork::find_map(model)) {
    model.fail(
        "a dense network takes one picture, [N, 3, H, W], and gives [N, C, H, W] or [N, H, W]. Export it so, "
        "or "
        "run it with `phaselens model --adapter timing`.");
  }
  return *PictureInput::of(model.signature.inputs.front());
}

}  // namespace

DenseMap::DenseMap(const Tensor& output, const Port& port, bool has_channels_last, Size picture)
    : picture_(picture), holds_labels_(port.is_whole()) {
  const auto length = [&](std::size_t axis) { return static_cast<int>(output.shape[axis]); };
  const bool is_planar = output.shape.size() == 4 && !has_channels_last;
  size_ = is_planar ? Size{length(3), length(2)} : Size{length(2), length(1)};
  if (output.shape.size() == 4) channels_ = length(is_planar ? 1 : 3);
  holds_labels_ = holds_labels_ && channels_ == 1;
  const std::size_t area = size_.area();
  values_.assign(output.values.data(), output.values.data() + area * channels_);
  for (std::size_t i = 0; !is_planar && i < values_.size(); ++i)
    values_[i % channels_ * area + i / channels_] = output.values[i];
}

bool DenseMap::is_segmentation() const {
  return holds_labels_ || (channels_ > 1 && channels_ <= kMostClasses);
}

std::span<const float> DenseMap::plane(const std::vector<float>& planes, int channel) const {
  return std::span(planes).subspan(channel * size_.area(), size_.area());
}

void DenseMap::enlarge(std::span<const float> plane, float* out) const {
  resize_image(packed_view(plane.data(), size_), packed_view(out, picture_),
               holds_labels_ ? Interpolation::nearest : Interpolation::linear);
}

std::vector<float> DenseMap::probabilities() const {
  const std::size_t area = size_.area();
  std::vector<float> pixel(channels_);
  const auto gather = [&](std::size_t at) {
    for (int channel = 0; channel < channels_; ++channel) pixel[channel] = values_[channel * area + at];
    return std::span(pixel);
  };
  std::size_t checked = 0;
  while (checked < area && are_probabilities(gather(checked))) ++checked;
  std::vector<float> shares = values_;
  for (std::size_t at = 0; checked < area && at < area; ++at) {
    apply_softmax(gather(at));
    for (int channel = 0; channel < channels_; ++channel) shares[channel * area + at] = pixel[channel];
  }
  return shares;
}

std::vector<float> DenseMap::scores() const {
  return is_segmentation() && !holds_labels_ ? enlarge_all(probabilities()) : values();
}

std::vector<float> DenseMap::enlarge_all(const std::vector<float>& planes) const {
  std::vector<float> large(channels_ * picture_.area());
  for (int channel = 0; channel < channels_; ++channel)
    enlarge(plane(planes, channel), &large[channel * picture_.area()]);
  return large;
}

Image<float> DenseMap::heat(std::optional<int> channel) const {
  Image<float> large(picture_);
  if (channel || channels_ == 1) {
    enlarge(plane(values_, channel.value_or(0)), large.view().data);
    return large;
  }
  std::vector<float> lengths(size_.area());
  for (std::size_t i = 0; i < values_.size(); ++i) lengths[i % lengths.size()] += values_[i] * values_[i];
  for (float& length : lengths) length = std::sqrt(length);
  enlarge(lengths, large.view().data);
  return large;
}

Image<int> DenseMap::labels() const {
  Image<int> classes(picture_);
  int* const label = classes.view().data;
  std::vector<float> best(picture_.area());
  enlarge(plane(values_, 0), best.data());
  if (channels_ == 1) {
    const bool are_shares =
        std::ranges::all_of(values_, [](float value) { return value >= 0 && value <= 1; });
    const float even_odds = are_shares ? 0.5F : 0;
    std::ranges::transform(best, label, [&](float value) {
      return holds_labels_ ? static_cast<int>(std::clamp(value, 0.0F, 1e9F)) : int{value > even_odds};
    });
    return classes;
  }
  std::vector<float> scores(best.size());
  for (int channel = 1; channel < channels_; ++channel) {
    enlarge(plane(values_, channel), scores.data());
    for (std::size_t at = 0; at < best.size(); ++at) {
      label[at] = scores[at] > best[at] ? channel : label[at];
      best[at] = std::max(best[at], scores[at]);
    }
  }
  return classes;
}

std::optional<std::size_t> DenseNetwork::find_map(const ModelFile& model) {
  const std::optional<PictureInput> input = PictureInput::only_one_of(model);
  if (!input || input->is_clip()) return std::nullopt;
  const std::size_t output = model.find_output({"output"}).value_or(0);
  const Port& port = model.signature.outputs[output];
  const bool is_map = port.is_numeric() && (port.shape.size() == 3 || port.shape.size() == 4);
  return is_map ? std::optional(output) : std::nullopt;
}

DenseNetwork::DenseNetwork(ModelFile model, const NetworkHost& host, int short_side)
    : network_(std::move(model), host),
      recorder_(host.recorder),
      input_(require_picture_input(network_.model())),
      output_(*find_map(network_.model())),
      short_side_(short_side) {}

PreprocessPlan DenseNetwork::plan(Size picture) const {
  const ModelNotes& notes = network_.model().notes;
  const int short_side = short_side_ > 0 ? short_side_ : notes.resize;
  const double scale = short_side > 0 ? 1.0 * short_side / std::min(picture.width, picture.height) : 1;
  const int multiple = notes.multiple > 0 ? notes.multiple : kUsualMultiple;
  const auto side = [&](int own) {
    return multiple * std::max(1, static_cast<int>(std::lround(own * scale / multiple)));
  };
  const bool is_given = short_side_ == 0 && notes.size.area() > 0;
  const Size size = input_.size_or(is_given ? notes.size : Size{side(picture.width), side(picture.height)});
  return input_.stretch(picture, size, network_.model(), kImageNet);
}

void DenseNetwork::begin(Backend& backend) {
  network_.open(backend.cuda_queue());
  feed_.begin(backend, network_.takes_on_device(0) && input_.takes_plain_picture());
}

Tensor DenseNetwork::run(bool reads_output) {
  WantedOutputs wanted;
  if (reads_output) wanted.read = {output_};
  return network_.run(std::array{feed_.tensor_for(input_)}, wanted)[output_];
}

DenseMap DenseNetwork::map_of(const Tensor& output) const {
  const ModelFile& model = network_.model();
  if (output.values.empty() || output.shape.size() < 3)
    model.fail(fmt::format("it gave {}, which is no map. Check the export.", describe_dims(output.shape)));
  return {output,
          model.signature.outputs[output_],
          input_.has_channels_last(),
          {feed_.plan().source_width, feed_.plan().source_height}};
}

void DenseNetwork::begin_alone(Backend& backend) {
  network_.open(backend.cuda_queue());
  feed_.begin(
      [this](const PreprocessPlan& plan) { return make_cpu_preprocessor({plan}, this_thread_, recorder_); });
}

DenseMap DenseNetwork::run_alone(const Frame& frame) {
  feed_.launch(frame.surface ? frame.surface->download() : frame);
  return map_of(run(true));
}

}  // namespace phaselens
