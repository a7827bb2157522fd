#pragma once

#include "core/base/frame.h"
#include "core/ops/depth/compute/depth_plan.h"

// The CPU's passes over a frame. Each takes a band of rows, and bands can run side by side.

namespace phaselens {

// The buffers that passes hand on. All are tightly packed.
struct DepthWork {
  DepthPlan plan{};
  const Frame* frame = nullptr;
  const float* sparse = nullptr;
  // Pyramids.
  std::vector<float> inverse;
  std::vector<float> gaps;
  std::vector<float> depth;
  std::vector<float> confidence;  // may be empty for the fast method

  // The rest is for the guided method.
  std::vector<unsigned> guide;
  std::vector<portable::DepthSample> cells;
  std::vector<portable::PlaneSums> sums;
  std::vector<float> anchors;
  std::vector<float> links;  // each to the pixel before, if there is one
  std::vector<float> doubt;
  std::vector<float> freedom;
  std::vector<float> next_depth;

  std::ptrdiff_t row_start(int y) const { return std::ptrdiff_t{y} * plan.width; }
  float* link_row(int round, int is_vertical, int y) {
    return links.data() + row_start(portable::link_plane(round, is_vertical) * plan.height + y);
  }
};

// Rows `begin` up to `end`, and scratch rows that may be overstepped by kMargin on both sides.
struct Band {
  static constexpr int kScratchRows = 10;
  static constexpr int kMargin = 16;

  int begin = 0;
  int end = 0;
  float* scratch = nullptr;
  std::ptrdiff_t scratch_stride = 0;

  float* row(int index) const { return scratch + index * scratch_stride + kMargin; }
};

struct FillPasses {
  // From the samples to the pyramid's first level.
  void (*close)(DepthWork&, const Band&);
  // Over the rows of the level above `fine`.
  void (*shrink)(DepthWork&, const Band&, FillLevel fine);
  // Fills the holes of `fine` from the level above.
  void (*grow)(DepthWork&, const Band&, FillLevel fine);
  // Fills the first level on the way, and gives depth.
  void (*blur)(DepthWork&, const Band&);
};

struct PlanePasses {
  // Also starts the pyramid.
  void (*prepare)(DepthWork&, const Band&);
  // Over rows of cells.
  void (*pick_cells)(DepthWork&, const Band&);
  void (*fit_planes)(DepthWork&, const Band&);
};

struct SpreadPasses {
  void (*link)(DepthWork&, const Band&);
  void (*spread_across)(DepthWork&, const Band&, int round);
  // Both rounds, over a band of columns.
  void (*spread_down)(DepthWork&, const Band&);
  void (*resolve)(DepthWork&, const Band&);
  // From depth to next_depth.
  void (*propagate)(DepthWork&, const Band&, int dilation);
};

// Each for this processor.
FillPasses fill_passes();
PlanePasses plane_passes();
SpreadPasses spread_passes();

}  // namespace phaselens
