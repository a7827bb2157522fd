#pragma once

#include "core/ops/track/compute/lk_rules.h"
#include "core/ops/track/compute/pyramid_layout.h"
#include "core/ops/track/compute/robust/geometry.h"
#include "core/ops/track/compute/sample_layout.h"

// What the robust tracker keeps between frames, laid out alike on the host and on devices.

PORTABLE_BEGIN

// NOLINTNEXTLINE(performance-enum-size): this is C too
enum {
  kMaxSupports = 512,
  kLayerColumns = 4,  // layers grow from a grid of places, so many are the same
  kLayerRows = 3,
  kLayers = kLayerColumns * kLayerRows,
  kWidestLanes = 16,  // every loop over lanes covers a multiple of this
  kPatchSide = 16,
  kPatchPixels = kPatchSide * kPatchSide,
  kScales = 3,
  kQueryTemplate = 0,
  kRecentTemplate = 1,
  kSearchSide = 32,  // positions that one search tries, each way
  kTileSide = kSearchSide + kPatchSide,
  kFlowSide = 16,  // positions that one sweep of the local flow tries, each way
  kFlowTileSide = kFlowSide + kPatchSide,
  kTeamThreads = kLkThreads,
};

// The tracker works on the first pyramid level of under 0.64 megapixels, so that its patches and
// tolerances cover much the same share of any picture. Support points form a grid over that level.
typedef struct {
  int level;
  int levels;
  float per_pixel;  // working pixels per picture pixel
  float width;
  float height;
  float cell;  // the grid's spacing
  int columns;
  int rows;
  int supports;  // padded with weightless ones to whole lanes
} Layout;

PORTABLE_FN Layout layout_for(int width, int height) {
  Layout layout;
  layout.levels = pyramid_levels(width, height);
  layout.level = 0;
  while (layout.level + 1 < layout.levels &&
         level_side(width, layout.level) * level_side(height, layout.level) > 640000) {
    ++layout.level;
  }
  layout.per_pixel = 1.0f / (float)(1 << layout.level);
  layout.width = (float)width * layout.per_pixel;
  layout.height = (float)height * layout.per_pixel;
  layout.cell = larger(sqrt(layout.width * layout.height / (float)kMaxSupports), 8.0f);
  layout.rows = clamp_int((int)(layout.height / layout.cell), 1, kMaxSupports);
  layout.columns = clamp_int((int)(layout.width / layout.cell), 1, kMaxSupports / layout.rows);
  layout.supports = (layout.columns * layout.rows + kWidestLanes - 1) / kWidestLanes * kWidestLanes;
  return layout;
}

// Chroma pixels per working pixel.
PORTABLE_FN Point chroma_zoom_of(Layout layout, int shift_x, int shift_y) {
  const float size = (float)(1 << layout.level);
  return make_point(size / (float)(1 << shift_x), size / (float)(1 << shift_y));
}

// What kernels need to know of a frame, besides its planes.
typedef struct {
  Layout layout;
  int width;
  int height;
  int chroma_shift_x;
  int chroma_shift_y;
} FrameShape;

// How far inside the picture a place is; negative outside.
PORTABLE_FN float margin_of(Layout layout, float x, float y) {
  return smaller(smaller(x, layout.width - x), smaller(y, layout.height - y));
}

// Places, and how they moved from one frame to the next. Those not followed with trust weigh nothing.
typedef struct {
  float x[kMaxSupports];
  float y[kMaxSupports];
  float dx[kMaxSupports];
  float dy[kMaxSupports];
  float weight[kMaxSupports];
} Flow;

// A surface that moves as one, such as the background. Its motions are about the picture's centre.
typedef struct {
  Affine motion;
  Affine motion_before;  // that of the same supports on the step before
  float mass;
} Layer;

// The motion of the picture over one step. It depends on the frames alone, never on a tracked point.
typedef struct {
  Flow now;
  Flow before;  // for each support, the one that arrived nearest to it on the step before
  Layer layers[kLayers];
} Supports;

// In picture pixels, as Lucas-Kanade works.
PORTABLE_FN Point support_start(Layout layout, int index) {
  const int row = index / layout.columns % layout.rows;
  const float column = (float)(index % layout.columns);
  return make_point((column + 0.5f) * layout.width / ((float)layout.columns * layout.per_pixel),
                    ((float)row + 0.5f) * layout.height / ((float)layout.rows * layout.per_pixel));
}

// The way back only checks a match, so it starts where it should end and needs no coarse levels.
PORTABLE_FN LkLevels support_levels(Layout layout, int back) {
  const LkLevels levels = {back ? layout.level : layout.levels - 1, layout.level};
  return levels;
}

// How far a support's match can be trusted before it is followed back: not at all on a flat patch.
PORTABLE_FN float support_match_weight(Layout layout, int index, LkMatch match) {
  const float least_cornerness = 0.15f;
  const float mismatch_limit = 2.0f;
  const float margin =
      margin_of(layout, match.position.x * layout.per_pixel, match.position.y * layout.per_pixel);
  if (index >= layout.columns * layout.rows || margin < 2.0f || match.cornerness < least_cornerness)
    return 0.0f;
  return clamp_float(1.0f - match.mismatch / mismatch_limit, 0.0f, 1.0f);
}

PORTABLE_FN float support_return_weight(Layout layout, Point start, Point returned) {
  return clamp_float(1.0f - layout.per_pixel * length_of(returned.x - start.x, returned.y - start.y), 0.0f,
                     1.0f);
}

// A point's surroundings, with its pose undone: luma at each scale, and colour at the finest.
typedef struct {
  float luma[kScales][kPatchPixels];
  float u[kPatchPixels];
  float v[kPatchPixels];
} Patches;

typedef struct {
  Affine pose;
  Affine motion;  // its surface's on the last step, about `origin`
  Point origin;
  float doubt;  // how far the pose may have strayed while hidden
  int has_motion;
  int hidden_steps;
} Course;

// Where a point should be on this frame, and how far off that may be.
typedef struct {
  Affine motion;
  Affine pose;
  float doubt;
} Forecast;

// The places tried for a point. The others are tried only if the first is not convincing.
// NOLINTNEXTLINE(performance-enum-size): this is C too
enum { kOwnMotion, kRivalMotion, kLocalFlow, kNearSearch, kRoamingSearch, kAttempts };

typedef struct {
  Affine pose;
  Affine motion;  // of the surface that it is taken to lie on
  float cost;
} Candidate;

typedef struct {
  float luma;
  float u;
  float v;
} PointColor;

// What a point has shown of the thing that it lies on.
typedef struct {
  PointColor color;   // a slow running mean
  Point velocity;     // on the last step, against the background
  float deformation;  // from 0 for a rigid surface to 1 for a fast limb
  float cost;         // of the last step's best candidate
  int visible_steps;
} Body;

// Where the local flow takes a point, and the case against that, from 0 to 2.
typedef struct {
  Point position;
  float cost;
} FlowMatch;

typedef struct {
  float weight[kScales][kPatchPixels];  // how likely each pixel is to lie on the point's own surface
  Patches templates[2];                 // the query frame's, and a running mean of recent frames
  Course course;
  Body body;
  Affine background;  // the motion of most of what surrounds it, on this step
  Forecast forecast;
  FlowMatch flow;
  Candidate candidates[kAttempts];
  float padding[16];  // to a whole number of cache lines
} PointState;

typedef struct {
  float score;
  int index;
} Winner;

// The picture under a pose. This and the search space are in shared memory on a device.
typedef struct {
  Patches seen;
  float weight[kScales][kPatchPixels];  // the point's weights, less what lies outside the picture
} View;

typedef struct {
  float tile[kTileSide * kTileSide];
  float weight[kPatchPixels];
  float weighted_template[kPatchPixels];
} SearchSpace;

// Luma, U and V: a patch of the frame before, and the tile of this frame that it slides over.
typedef struct {
  float tile[3][kFlowTileSide * kFlowTileSide];
  float patch[3][kPatchPixels];
  float weight[kPatchPixels];
  float cap[kPatchPixels];  // the most that a pixel's error counts for
  float score[kFlowSide * kFlowSide];
  float cost[kFlowSide * kFlowSide];
} FlowSpace;

PORTABLE_END
