#pragma once

#include <functional>

#include "core/inference/network.h"
#include "core/ops/preprocess/compute/preprocessor.h"
#include "core/pipeline/backend.h"

namespace phaselens {

// Levels from 0 to 255 become (level - mean) / deviation.
struct Normalisation {
  std::array<float, 3> mean{0, 0, 0};
  std::array<float, 3> deviation{1, 1, 1};
};

inline constexpr Normalisation kImageNet{{123.675F, 116.28F, 103.53F}, {58.395F, 57.12F, 57.375F}};
inline constexpr Normalisation kMinusOneToOne{{127.5F, 127.5F, 127.5F}, {127.5F, 127.5F, 127.5F}};

// An input that takes RGB pictures or clips: NCHW, NHWC, NCTHW, NTCHW or NTHWC.
class PictureInput {
 public:
  // Nothing if the port has none of those forms.
  static std::optional<PictureInput> of(const Port& port);
  // Nothing if the model has other inputs too.
  static std::optional<PictureInput> only_one_of(const ModelFile& model);

  bool is_clip() const { return time_axis_ > 0; }
  bool has_channels_last() const { return channel_axis_ + 1 == port_.shape.size(); }
  // Whether a preprocessed picture is the whole tensor as it stands.
  bool takes_plain_picture() const { return port_.type == ElementType::float32 && batch() == 1; }

  // The graph's own lengths, where it fixes them.
  int frames_or(int wanted) const;
  Size size_or(Size wanted) const;
  Dims shape(Size size, int frames = 1) const;

  // The whole picture at the given size. The notes' normalisation comes before the usual one.
  PreprocessPlan stretch(Size picture, Size size, const ModelFile& model, Normalisation usual) const;

  // Puts a preprocessed picture in its place among the frames of `clip`.
  void place(std::span<const float> picture, std::size_t frame, std::span<float> clip) const;
  // One picture or clip, repeated if the graph fixes a larger batch.
  Tensor tensor(std::span<const float> values, Size size, int frames = 1);

 private:
  PictureInput(Port port, std::size_t channel_axis, std::size_t time_axis)
      : port_(std::move(port)), channel_axis_(channel_axis), time_axis_(time_axis) {}

  int length_or(std::size_t axis, int wanted) const;
  int batch() const { return length_or(0, 1); }
  std::size_t height_axis() const { return port_.shape.size() - (has_channels_last() ? 3 : 2); }

  Port port_;
  std::size_t channel_axis_;
  std::size_t time_axis_;  // 0 for none
  std::vector<float> batch_;
};

// The fused preprocessing in front of a network. It plans anew when the pictures' size changes.
class PictureFeed {
 public:
  using Planner = std::function<PreprocessPlan(Size picture)>;
  using Maker = std::function<std::unique_ptr<Preprocessor>(const PreprocessPlan&)>;

  explicit PictureFeed(Planner planner) : planner_(std::move(planner)) {}

  // A later pass of the same run keeps its preprocessor.
  void begin(Backend& backend, bool stays_on_device = false);
  void begin(Maker maker);
  void launch(const Frame& frame);
  void end() noexcept { preprocessor_.reset(); }

  // These are for the frame launched last. The crops are valid once the backend has finished the step.
  const PreprocessPlan& plan() const { return plan_; }
  Size size() const { return {plan_.crop_width, plan_.crop_height}; }
  std::span<const float> crops() const { return preprocessor_->tensor(); }
  Tensor tensor_for(PictureInput& input, int crop = 0) const;

 private:
  Planner planner_;
  Maker maker_;
  PreprocessPlan plan_{};
  bool stays_on_device_ = false;
  std::unique_ptr<Preprocessor> preprocessor_;
};

}  // namespace phaselens
