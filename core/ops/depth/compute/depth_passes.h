#pragma once

#include "core/ops/depth/compute/depth_work.h"

// The CPU's passes over a frame. Each takes a band of rows, and bands can run side by side.

namespace phaselens {

// Rows `begin` up to `end`, and the memory of the thread that has them.
struct Band {
  int begin = 0;
  int end = 0;
  DepthScratch* scratch = nullptr;
  // The thread's last band in this pass ended here, so the rows that it left in scratch still serve.
  bool is_continued = false;

  float* row(int index) const { return scratch->row(index); }
};

struct FillPasses {
  // From the samples to the pyramid's first level.
  void (*close)(DepthWork&, const Band&);
  // From a level's rows to those of the level above. Without a first level, it takes the samples as that.
  void (*shrink)(DepthWork&, const Band&, int level);
  // Fills the holes of one of the coarse levels from the level above.
  void (*grow)(DepthWork&, const Band&, int level);
  // Fills the fine levels on the way, and gives depth.
  void (*blur)(DepthWork&, const Band&);
  // Gives the first level's gaps, and the sums of pixels that have no sample.
  void (*start_sums)(DepthWork&, const Band&);
};

struct PlanePasses {
  void (*make_guide)(DepthWork&, const Band&);
  // Gives the samples' sums, and the anchors. The scratch's cells must be of this frame, or forgotten.
  void (*fit_planes)(DepthWork&, const Band&);
};

struct SpreadPasses {
  // Over one sweep's rows.
  void (*spread_across)(DepthWork&, const Band&, int round);
  // Both rounds, over one strip of columns.
  void (*spread_down)(DepthWork&, const Band&);
};

struct RefinePasses {
  // From the sums to the first estimate. With `is_last`, as in `propagate`, that is the depth.
  void (*resolve)(DepthWork&, const Band&, bool is_last);
  // From this step's estimate to the next.
  void (*propagate)(DepthWork&, const Band&, int step, bool is_last);
};

// Each for this processor.
FillPasses fill_passes();
PlanePasses plane_passes();
SpreadPasses spread_passes();
RefinePasses refine_passes();

}  // namespace phaselens
