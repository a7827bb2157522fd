#pragma once

#include <map>
#include <mutex>

#include "core/ops/depth/task/depth_inputs.h"
#include "core/profile/recorder.h"

namespace phaselens {

// Carries each picture's depth from the decoder's thread to the driving one, which then need not go
// through the whole map.
class DepthQueue {
 public:
  DepthQueue(const DepthInputs& inputs, Recorder& recorder) : inputs_(inputs), recorder_(recorder) {}

  void read_ahead(const Frame& frame, const Lane& lane, int step, bool packs_samples);
  // Reads it now, unless that was done ahead.
  DepthFrame take(const Frame& frame);

 private:
  DepthFrame read(const Frame& frame) const;

  const DepthInputs& inputs_;
  Recorder& recorder_;
  std::mutex mutex_;
  std::map<int, DepthFrame> waiting_;
};

}  // namespace phaselens
