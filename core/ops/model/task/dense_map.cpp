#include "core/ops/model/task/dense_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/inference/patch_tokens.h"
#include "core/media/resize.h"
#include "core/ops/model/task/probabilities.h"

namespace phaselens {
namespace {

constexpr int kUsualMultiple = 32;
// Patches of 8, 14 and 16 pixels all divide this.
constexpr int kMultipleOfPatches = 112;
// Attention costs the square of the picture's area.
constexpr int kLongestShortSideForTokens = 448;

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
  const std::size_t output =
      model.find_output({"output", "last_hidden_state", "x_norm_patchtokens", "patch_tokens", "features"})
          .value_or(0);
  const Port& port = model.signature.outputs[output];
  const bool is_map = port.is_numeric() && (port.shape.size() == 3 || port.shape.size() == 4);
  return is_map ? std::optional(output) : std::nullopt;
}

DenseNetwork::DenseNetwork(ModelFile model, const NetworkHost& host, int short_side, ThreeAxes three_axes)
    : network_(std::move(model), host),
      input_(require_picture_input(network_.model())),
      output_(*find_map(network_.model())),
      short_side_(short_side),
      gives_tokens_(three_axes == ThreeAxes::tokens &&
                    network_.model().signature.outputs[output_].shape.size() == 3) {
  host_feed_.begin([this, &recorder = host.recorder](const PreprocessPlan& plan) {
    return make_cpu_preprocessor({plan}, this_thread_, recorder);
  });
}

PreprocessPlan DenseNetwork::plan(Size picture) const {
  const ModelNotes& notes = network_.model().notes;
  const int own_side = std::min(picture.width, picture.height);
  int short_side = short_side_ > 0 ? short_side_ : notes.resize;
  if (short_side == 0) short_side = gives_tokens_ ? std::min(own_side, kLongestShortSideForTokens) : own_side;
  const double scale = 1.0 * short_side / own_side;
  const int for_tokens = notes.patch > 0 ? notes.patch : kMultipleOfPatches;
  const int multiple = notes.multiple > 0 ? notes.multiple : gives_tokens_ ? for_tokens : kUsualMultiple;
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

DenseMap DenseNetwork::map_of(const Tensor& output, const PreprocessPlan& plan) const {
  const ModelFile& model = network_.model();
  if (output.values.empty() || output.shape.size() < 3)
    model.fail(fmt::format("it gave {}, which is no map. Check the export.", describe_dims(output.shape)));
  const Port& port = model.signature.outputs[output_];
  const Size picture{plan.source_width, plan.source_height};
  if (!gives_tokens_) return {output, port, input_.has_channels_last(), picture};
  const auto grid = find_patch_grid(output.shape[1], {plan.crop_width, plan.crop_height}, model.notes.patch);
  if (!grid) {
    model.fail(
        fmt::format("its {} tokens make no grid of patches on {}x{}. Give \"patch\" in its JSON file, or set "
                    "Adapter (--adapter) to timing.",
                    output.shape[1], plan.crop_width, plan.crop_height));
  }
  return {patches_of(output, *grid), port, true, picture};
}

DenseMap DenseNetwork::run_alone(const Frame& frame) {
  host_feed_.launch(frame.surface ? frame.surface->download() : frame);
  return map_of(network_.run(std::array{host_feed_.tensor_for(input_)}, {.read = {output_}})[output_],
                host_feed_.plan());
}

}  // namespace phaselens
