#pragma once

#include "core/ops/preprocess/task/picture_input.h"

namespace phaselens {

// A network that gives a picture, or a clip, a score for each class.
class Classifier {
 public:
  static bool fits(const ModelFile& model);

  // Fails unless it fits. `crop` is auto, none, centre or three. A short side of 0 is the usual one.
  Classifier(ModelFile model, const NetworkHost& host, std::string_view crop, int short_side);

  const ModelFile& model() const { return network_.model(); }
  const PictureInput& input() const { return input_; }
  PictureFeed& feed() { return feed_; }
  int crops() const { return crops_; }
  Size crop_size() const { return size_; }
  PreprocessPlan plan(Size picture) const;

  void begin(Backend& backend);

  // Both give the scores as the network does, logits or probabilities.
  std::vector<float> score_crop(int crop);
  // Of a tensor that PictureInput::place has filled.
  std::vector<float> score_clip(std::span<const float> clip, int frames);

 private:
  std::vector<float> score(const Tensor& input);

  Network network_;
  PictureInput input_;
  std::size_t output_;
  bool is_cropped_;
  int crops_;
  int short_side_;
  Size size_;
  std::size_t classes_ = 0;
  PictureFeed feed_{[this](Size picture) { return plan(picture); }};
};

// Probabilities, averaged over crops, clips or frames.
class MeanScores {
 public:
  // Takes logits or probabilities.
  void add(std::vector<float> scores);

  int count() const { return count_; }
  std::vector<float> probabilities() const;

 private:
  std::vector<double> sums_;
  int count_ = 0;
};

struct ClassShare {
  int index = 0;
  float share = 0;
};

// The five largest, or as many as there are.
std::vector<ClassShare> top_five(std::span<const float> shares);

}  // namespace phaselens
