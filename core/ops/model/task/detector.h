#pragma once

#include "core/ops/model/task/box_outputs.h"
#include "core/ops/preprocess/task/picture_input.h"

namespace phaselens {

// Zero leaves each to the notes, or to what is usual for the form.
struct DetectorParams {
  int short_side = 0;
  double least_score = 0;
  double overlap = 0;
};

// A network that finds objects in a picture.
class Detector {
 public:
  // Nothing unless it takes a picture and could be giving boxes.
  static std::optional<BoxOutputs> find_boxes(const ModelFile& model);

  // Fails unless it fits.
  Detector(ModelFile file, const NetworkHost& host, const DetectorParams& params = {});
  Detector(const Detector&) = delete;
  Detector& operator=(const Detector&) = delete;

  const ModelFile& model() const { return network_.model(); }
  PictureFeed& feed() { return feed_; }
  // How the last frame was fed and read, as a phrase.
  std::string describe() const;
  // What looks wrong with the boxes so far.
  std::vector<std::string> warnings() const;

  void begin(Backend& backend);
  // On the frame that the feed has finished: in the picture's pixels, best first.
  std::vector<Detection> detect();

  // For a stage that takes the boxes as its input, in place of those two. The picture is prepared on the CPU.
  void begin_alone(Backend& backend);
  std::vector<Detection> detect_alone(const Frame& frame);

 private:
  // Where the resized picture lies in the network's input.
  struct Layout {
    Size input;
    Size resized;

    int left() const { return (input.width - resized.width) / 2; }
    int top() const { return (input.height - resized.height) / 2; }
  };

  Layout lay_out(Size picture) const;
  PreprocessPlan plan(Size picture);
  Tensor letterbox();
  std::vector<Tensor> make_inputs();
  void move_to_picture(Detection& box) const;

  Network network_;
  Recorder& recorder_;
  BoxOutputs outputs_;
  std::size_t picture_input_;
  PictureInput input_;
  int short_side_;
  float least_score_;
  float overlap_;
  Layout layout_;
  std::vector<float> padded_;
  std::vector<float> ones_;
  // The farthest that a box has reached, in the network's pixels.
  float reach_ = 0;
  ThreadPool this_thread_{1};
  PictureFeed feed_{[this](Size picture) { return plan(picture); }};
};

}  // namespace phaselens
