#pragma once

#include "core/base/frame.h"
#include "core/base/thread_pool.h"
#include "core/ops/sparse/compute/block_grid.h"
#include "core/ops/sparse/compute/motion_rules.h"

namespace phaselens {

using portable::MotionPlan;

// `threshold` is in grey levels.
MotionPlan plan_motion(Size picture, int threshold);

// What a cell's luma counts from.
inline int cell_black(const Frame& frame) { return frame.full_range ? 0 : 16 * portable::kCellLevel; }

// Writes the cells' colours as three planes: Y, U and V.
void measure_cells(const Frame& frame, const MotionPlan& plan, ThreadPool& pool, std::int16_t* cells);

// The motion mask on the CPU.
class MotionFinder {
 public:
  MotionFinder(const MotionPlan& plan, ThreadPool& pool);

  void follow(const Frame& before);
  void forget() { has_before_ = false; }
  // What moved since the frame before; nothing on the first. Valid until the next call.
  MaskLevels find(const Frame& frame);

  // A value for each cell, in planes for the steps to work in.
  struct Planes {
    std::vector<std::int16_t> before;
    std::vector<std::int16_t> now;
    std::vector<std::int16_t> scratch;
  };

 private:
  portable::ExposureChange exposure_change() const;

  MotionPlan plan_;
  ThreadPool& pool_;
  Planes planes_;
  bool has_before_ = false;
  std::vector<std::int16_t> marked_;
  std::vector<std::uint16_t> mask_;
};

}  // namespace phaselens
