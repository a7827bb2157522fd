#pragma once

#include <QImage>

#include "core/media/rgb_converter.h"
#include "core/run/runner.h"

namespace phaselens::ui {

// One stage's result, ready for painting.
struct Layer {
  std::shared_ptr<const FrameResult> result;
  QImage overlay;

  // "12.4 m"; empty where there is no value.
  QString reading_at(QPointF in_picture) const;
};

Layer to_layer(FrameResult result);

struct ShownFrame {
  QImage image;
  int index = 0;
  double pixel_aspect = 1;
  std::vector<Layer> layers = {};
  // Why some stage has no layer.
  std::vector<std::string> failures = {};
};

// Makes frames ready for painting. Stages really run for it, on the chosen device but apart from the timed
// runs, with which they take turns. For one thread.
class PictureMaker {
 public:
  using Read = std::function<Frame(int index, const std::stop_token&)>;

  explicit PictureMaker(Runner& runner) : runner_(runner) {}

  ShownFrame make(const Frame& frame, double pixel_aspect);

  // Whether making layers may first have to compile.
  bool is_cold_for(const Setup& shown) const;
  // Sets the frame's layers and failures. `on_long_wait` is as RunObserver's.
  void add_layers(ShownFrame& frame, const Clip& clip, const Read& read, const Setup& shown,
                  const std::stop_token& stop, const std::function<void()>& on_long_wait);
  void forget() { runner_.drop_preview(); }

 private:
  Runner& runner_;
  RgbConverter converter_;
  Setup last_;
};

}  // namespace phaselens::ui
