#pragma once

#include "core/base/rgb_frame.h"
#include "core/ops/filter/compute/raster.h"
#include "core/profile/recorder.h"

namespace phaselens {

// Turns results on the host into frames, as if they had been saved as PNG and opened. It reuses the memory of
// those that nobody holds any more.
class RasterFrames {
 public:
  // The conversion counts as work of this phase.
  RasterFrames(Recorder& recorder, Phase phase) : recorder_(recorder), phase_(phase) {}

  // Of packed bytes or floats, in one or three channels.
  Frame convert(const Raster& raster);

 private:
  Recorder& recorder_;
  Phase phase_;
  std::vector<std::shared_ptr<RgbFrameStorage>> storages_;
};

}  // namespace phaselens
