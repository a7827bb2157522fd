#pragma once

#include <QImage>

#include "core/media/rgb_converter.h"
#include "core/pipeline/device_lock.h"
#include "core/run/stage_kind.h"

namespace phaselens::ui {

// One stage's result, ready for painting.
struct Layer {
  std::shared_ptr<const FrameResult> result;
  QImage overlay;

  // "12.4 m"; empty where there is no value.
  QString reading_at(QPointF in_picture) const;
};

struct ShownFrame {
  QImage image;
  int index = 0;
  double pixel_aspect = 1;
  std::vector<Layer> layers = {};
};

// The stages whose results are drawn, and the device that makes them.
struct ShownStages {
  std::string device;
  std::vector<Settings> stages;

  bool operator==(const ShownStages&) const = default;
};

// Makes frames ready for painting. Stages really run for it, on the chosen device but apart from the timed
// runs, with which they take turns. For one thread.
class PictureMaker {
 public:
  using Read = std::function<Frame(int index, const std::stop_token&)>;

  PictureMaker(const DeviceCatalog& catalog, DeviceLock& device_lock)
      : catalog_(catalog), device_lock_(device_lock) {}

  ShownFrame make(const Frame& frame, double pixel_aspect);

  // Whether making layers may first have to compile.
  bool is_cold_for(const ShownStages& shown) const;
  // A stage that cannot run gives none: the run that its settings set off says why.
  std::vector<Layer> make_layers(const Clip& clip, const Read& read, int frame, const ShownStages& shown,
                                 const std::stop_token& stop);

 private:
  const DeviceCatalog& catalog_;
  DeviceLock& device_lock_;
  RgbConverter converter_;
  std::unique_ptr<Backend> backend_;
  ShownStages last_;
};

}  // namespace phaselens::ui
