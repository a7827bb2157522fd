#pragma once

#include "core/ops/preprocess/task/picture_input.h"

namespace phaselens {

// With more channels than this, they are taken for features.
inline constexpr int kMostClasses = 255;

// What a network gives for each of its pixels. What comes out of it has the picture's size.
class DenseMap {
 public:
  // Takes the first item of [N, C, H, W] or [N, H, W]; after a channels-last input, of [N, H, W, C].
  DenseMap(const Tensor& output, const Port& port, bool has_channels_last, Size picture);

  int channels() const { return channels_; }
  Size size() const { return picture_; }
  // As the network gave it: the size, and the values as [C, h, w].
  Size own_size() const { return size_; }
  const std::vector<float>& own_values() const { return values_; }
  // From one plane of that size to the picture's.
  void enlarge(std::span<const float> plane, float* out) const;
  // Whether it holds class numbers, or scores for a modest number of classes.
  bool is_segmentation() const;

  // Both as [C, H, W]: what the network gave, and the same with a segmentation's scores as probabilities.
  std::vector<float> values() const { return enlarge_all(values_); }
  std::vector<float> scores() const;
  // One channel as it is, or with none given, the length of each pixel's vector.
  Image<float> heat(std::optional<int> channel) const;
  // The class of each pixel. With one channel of scores, 1 where it is more likely than not.
  Image<int> labels() const;

 private:
  std::span<const float> plane(const std::vector<float>& planes, int channel) const;
  std::vector<float> enlarge_all(const std::vector<float>& planes) const;
  std::vector<float> probabilities() const;

  Size picture_;
  Size size_;
  int channels_ = 1;
  bool holds_labels_;
  std::vector<float> values_;
};

// A network that turns a picture into a DenseMap.
class DenseNetwork {
 public:
  // The output that could be its map, if it takes one picture.
  static std::optional<std::size_t> find_map(const ModelFile& model);

  // What an output of three axes is.
  enum class ThreeAxes : std::uint8_t { map, tokens };

  // Fails unless it fits. A short side of 0 leaves the size to the notes, or to the picture.
  DenseNetwork(ModelFile model, const NetworkHost& host, int short_side = 0,
               ThreeAxes three_axes = ThreeAxes::map);
  DenseNetwork(const DenseNetwork&) = delete;
  DenseNetwork& operator=(const DenseNetwork&) = delete;

  const ModelFile& model() const { return network_.model(); }
  PictureFeed& feed() { return feed_; }

  void begin(Backend& backend);
  // On the frame that the feed has finished.
  Tensor run(bool reads_output);
  DenseMap map_of(const Tensor& output) const { return map_of(output, feed_.plan()); }

  // For a stage that takes the result as its input, in place of begin.
  void begin_alone(Backend& backend) { network_.open(backend.cuda_queue()); }
  // On any frame, which is prepared on the CPU.
  DenseMap run_alone(const Frame& frame);

 private:
  PreprocessPlan plan(Size picture) const;
  DenseMap map_of(const Tensor& output, const PreprocessPlan& plan) const;

  Network network_;
  PictureInput input_;
  std::size_t output_;
  int short_side_;
  bool gives_tokens_;
  ThreadPool this_thread_{1};
  PictureFeed feed_{[this](Size picture) { return plan(picture); }};
  PictureFeed host_feed_{[this](Size picture) { return plan(picture); }};
};

}  // namespace phaselens
