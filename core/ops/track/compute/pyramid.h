#pragma once

#include <array>

#include "core/base/frame.h"
#include "core/base/thread_pool.h"
#include "core/ops/track/compute/pyramid_layout.h"

namespace phaselens {

// A frame's luma at falling resolutions; see pyramid_layout.h. Level 0 is the frame's own plane.
class Pyramid {
 public:
  Pyramid() = default;
  explicit Pyramid(Size picture);

  void build(const Frame& frame, ThreadPool& pool);

  int levels() const { return level_count_; }
  const Plane& level(int index) const { return levels_[index]; }
  const Frame& frame() const { return frame_; }

 private:
  Frame frame_;
  std::vector<std::uint8_t> storage_;
  std::array<Plane, portable::kMaxPyramidLevels> levels_;
  int level_count_ = 0;
};

}  // namespace phaselens
