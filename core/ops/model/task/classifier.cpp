#include "core/ops/model/task/classifier.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/ops/model/task/probabilities.h"

namespace phaselens {
namespace {

constexpr int kImageSide = 224;
constexpr int kClipSide = 256;
// Classifiers are tested on this part of the short side.
constexpr double kCropShare = 224.0 / 256;
constexpr double kMostResizedPixels = 1 << 26;

std::size_t find_scores(const ModelFile& model) {
  return model.find_output({"output", "logits", "scores"}).value_or(0);
}

PictureInput require_picture_input(const ModelFile& model) {
  if (!Classifier::fits(model)) {
    model.fail(
        "a classifier takes one picture [N, 3, H, W] or clip [N, 3, T, H, W], and gives [N, classes]. Export "
        "it "
        "so, or run it with --adapter timing.");
  }
  return *PictureInput::only_one_of(model);
}

Size choose_size(const PictureInput& input, const ModelNotes& notes) {
  const int side = input.is_clip() ? kClipSide : kImageSide;
  return input.size_or(notes.size.area() > 0 ? notes.size : Size{side, side});
}

}  // namespace

bool Classifier::fits(const ModelFile& model) {
  const std::optional<PictureInput> input = PictureInput::only_one_of(model);
  if (!input) return false;
  const Port& scores = model.signature.outputs[find_scores(model)];
  const Dims& shape = scores.shape;
  if (!scores.is_numeric() || scores.is_whole() || shape.empty()) return false;
  if (shape.size() == 1) return shape[0] > 1;
  // Axes of length 1 may follow the classes, and for a clip its time.
  const auto rest = std::span(shape).subspan(std::min<std::size_t>(input->is_clip() ? 3 : 2, shape.size()));
  return shape[1] != 1 && std::ranges::count(rest, 1) == std::ssize(rest);
}

Classifier::Classifier(ModelFile model, const NetworkHost& host, std::string_view crop, int short_side)
    : network_(std::move(model), host),
      input_(require_picture_input(network_.model())),
      output_(find_scores(network_.model())),
      is_cropped_(crop != "none"),
      crops_(crop == "three" || (crop == "auto" && input_.is_clip()) ? 3 : 1),
      short_side_(short_side > 0 ? short_side : network_.model().notes.resize),
      size_(choose_size(input_, network_.model().notes)) {
  if (short_side_ > 0) return;
  const int side = std::min(size_.width, size_.height);
  short_side_ =
      input_.is_clip() && side >= kImageSide ? kClipSide : static_cast<int>(std::lround(side / kCropShare));
}

PreprocessPlan Classifier::plan(Size picture) const {
  PreprocessPlan plan = input_.stretch(picture, size_, model(), kImageNet);
  if (!is_cropped_) return plan;
  const double scale = std::max({1.0 * short_side_ / std::min(picture.width, picture.height),
                                 1.0 * size_.width / picture.width, 1.0 * size_.height / picture.height});
  if (static_cast<double>(picture.area()) * scale * scale > kMostResizedPixels) {
    model().fail(fmt::format("a {}x{} picture would be resized to over 64 million pixels. Use --crop none.",
                             picture.width, picture.height));
  }
  plan.resized_width = static_cast<int>(std::lround(picture.width * scale));
  plan.resized_height = static_cast<int>(std::lround(picture.height * scale));
  plan.crops = crops_;
  place_crops(plan);
  return plan;
}

void Classifier::begin(Backend& backend) {
  network_.open(backend.cuda_queue());
  feed_.begin(backend, network_.takes_on_device(0) && input_.takes_plain_picture() && !input_.is_clip());
}

std::vector<float> Classifier::score_crop(int crop) { return score(feed_.tensor_for(input_, crop)); }

std::vector<float> Classifier::score_clip(std::span<const float> clip, int frames) {
  return score(input_.tensor(clip, size_, frames));
}

std::vector<float> Classifier::score(const Tensor& input) {
  const Tensor output = network_.run({&input, 1}, {.read = {output_}})[output_];
  const Dims& shape = output.shape;
  const std::size_t classes = output.values.empty() || shape.empty() ? 0 : shape[shape.size() > 1 ? 1 : 0];
  if (classes_ == 0) classes_ = classes;
  if (classes == 0 || classes != classes_)
    model().fail(
        fmt::format("it gave {}, which is not [N, classes]. Check the export.", describe_dims(shape)));
  const std::size_t times = shape.size() > 2 ? output.values.size() / shape[0] / classes : 1;
  std::vector<float> scores(classes);
  for (std::size_t i = 0; i < classes; ++i) {
    const auto own = output.values.subspan(i * times, times);
    scores[i] = std::accumulate(own.begin(), own.end(), 0.0F) / static_cast<float>(times);
    if (!std::isfinite(scores[i]))
      model().fail(
          "it gave NaN or an infinity. Check the export, and \"mean\" and \"std\" in its JSON file.");
  }
  return scores;
}

void MeanScores::add(std::vector<float> scores) {
  if (!are_probabilities(scores)) apply_softmax(scores);
  sums_.resize(scores.size());
  std::ranges::transform(sums_, scores, sums_.begin(), std::plus());
  ++count_;
}

std::vector<float> MeanScores::probabilities() const {
  std::vector<float> means(sums_.size());
  std::ranges::transform(sums_, means.begin(), [&](double sum) { return static_cast<float>(sum / count_); });
  return means;
}

std::vector<ClassShare> top_five(std::span<const float> shares) {
  std::vector<ClassShare> top;
  for (int index = 0; index < std::ssize(shares); ++index) {
    if (top.size() == 5 && shares[index] <= top.back().share) continue;
    if (top.size() == 5) top.pop_back();
    top.insert(std::ranges::upper_bound(top, shares[index], std::greater(), &ClassShare::share),
               {index, shares[index]});
  }
  return top;
}

}  // namespace phaselens
