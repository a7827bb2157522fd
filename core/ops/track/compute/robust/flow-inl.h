// Team code (see team-inl.h): the local flow, which matches a point's surroundings on the frame before with
// this frame, coarse to fine. Each pixel may move with the point or with the background, whichever fits it
// better, so that a thin limb is not outvoted by what lies behind it.

TEAM_BEGIN

typedef struct {
  Lanes luma;
  Lanes u;
  Lanes v;
} Colors;

// Chroma varies less than luma, and tells more about which thing a pixel belongs to.
TEAM_FN float chroma_gain() { return 2.5f; }

// A pixel's squared error counts up to this.
TEAM_FN float outlier_error() { return 900.0f; }

// Items i on of a square of `side` samples under `pose`.
TEAM_FN Colors sample_colors(const Picture* picture, Affine pose, int scale, int side, int i) {
  const int level = level_for(picture->layout, upright_pose(0.0f, 0.0f), scale);
  const float zoom = zoom_of(picture->layout, level);
  const Lanes dx = offset_x(i, side) * spacing_of(scale);
  const Lanes dy = offset_y(i, side) * spacing_of(scale);
  const Lanes x = mapped_x(pose, dx, dy);
  const Lanes y = mapped_y(pose, dx, dy);
  const Lanes chroma_x = x * picture->chroma_zoom.x;
  const Lanes chroma_y = y * picture->chroma_zoom.y;
  const Colors colors = {sample_level(luma_level(picture, level), x * zoom, y * zoom),
                         sample_level(picture->u, chroma_x, chroma_y) * chroma_gain(),
                         sample_level(picture->v, chroma_x, chroma_y) * chroma_gain()};
  return colors;
}

// About 1 where they stop looking like the same thing.
TEAM_FN Lanes unlikeness(Colors seen, PointColor own) {
  const Lanes hue2 = squared(seen.u - own.u * chroma_gain()) + squared(seen.v - own.v * chroma_gain());
  return (squared(seen.luma - own.luma) + 2.0f * hue2) * (1.0f / squared(40.0f));
}

typedef struct {
  float radius;            // of the patch's weights, in samples
  float background_error;  // what a pixel pays to move with the background
  float stiffness;         // a cost grows by this share for each 10 pixels from the guess
  float color_pull;        // and by this where the point's own colour is not
  int sweeps;              // of kFlowSide positions, each way
} FlowPlan;

TEAM_FN FlowPlan flow_plan(int scale) {
  const FlowPlan fine = {10.0f, 400.0f, 2.0f, 0.2f, 1};
  const FlowPlan middle = {8.0f, 64.0f, 0.2f, 0.3f, 2};
  const FlowPlan coarse = {8.0f, 100.0f, 0.25f, 0.0f, 1};
  if (scale == 0) return fine;
  if (scale == 1) return middle;
  return coarse;
}

// Cuts the patch around the point from the frame before. Gives the sum of its weights.
TEAM_FN float cut_flow_patch(Team team, const Picture* before, const Picture* now,
                             GLOBAL const PointState* point, int scale) {
  SHARED_PTR FlowSpace* space = team.flow;
  const FlowPlan plan = flow_plan(scale);
  const Affine place = upright_pose(point->course.pose.x, point->course.pose.y);
  const Affine with_background = moved_by(place, point->background);
  const PointColor own = point->body.color;
  Lanes part = 0.0f;
  FOR_INNER_ROWS(i) {
    const Colors was = sample_colors(before, place, scale, kPatchSide, i);
    const Colors is = sample_colors(now, with_background, scale, kPatchSide, i);
    const Lanes error = squared(was.luma - is.luma) + squared(was.u - is.u) + squared(was.v - is.v);
    const Lanes weight = 1.0f / (squared(1.0f + patch_radius2(i) * (1.0f / squared(plan.radius))) *
                                 (1.0f + unlikeness(was, own)));
    STORE(space->patch[0] + i, was.luma);
    STORE(space->patch[1] + i, was.u);
    STORE(space->patch[2] + i, was.v);
    STORE(space->weight + i, weight);
    STORE(space->cap + i, smaller(error + plan.background_error, outlier_error()));
    part += weight;
  }
  float sum = 0.0f;
  team_sums(team, &part, &sum, 1);
  return sum;
}

// The patch's weighted, capped errors at kRowsAtOnce positions, one under the other.
TEAM_FN void sum_flow_errors(SHARED_PTR const FlowSpace* space, int corner, Lanes* errors) {
  clear_lanes(errors, kRowsAtOnce);
  KEEP_LOOP for (int y = 1; y < kPatchSide - 1; ++y) {
    KEEP_LOOP for (int x = 1; x < kPatchSide - 1; ++x) {
      const int pixel = y * kPatchSide + x;
      UNROLL for (int r = 0; r < kRowsAtOnce; ++r) {
        const int under = corner + (r + y) * kFlowTileSide + x;
        const Lanes error = squared(LOAD(space->tile[0] + under) - space->patch[0][pixel]) +
                            squared(LOAD(space->tile[1] + under) - space->patch[1][pixel]) +
                            squared(LOAD(space->tile[2] + under) - space->patch[2][pixel]);
        errors[r] += smaller(error, space->cap[pixel]) * space->weight[pixel];
      }
    }
  }
}

// The tile under the middle of a patch that has its corner at `corner`.
TEAM_FN Lanes under_middle(SHARED_PTR const float* tile, int corner) {
  SHARED_PTR const float* first = tile + corner + (kPatchSide / 2 - 1) * (kFlowTileSide + 1);
  return 0.25f *
         (LOAD(first) + LOAD(first + 1) + LOAD(first + kFlowTileSide) + LOAD(first + kFlowTileSide + 1));
}

// Where a parabola through three scores has its top, from the middle one. 0 at the end of a row or column.
TEAM_FN float peak_offset(SHARED_PTR const float* score, int position, int stride) {
  if (position == 0 || position == kFlowSide - 1) return 0.0f;
  return 0.5f * (score[stride] - score[-stride]) / (2.0f * score[0] - score[stride] - score[-stride] + 1e-9f);
}

typedef struct {
  FlowMatch match;
  float score;
} Sweep;

// Slides the patch over the positions around `centre`.
TEAM_FN Sweep sweep_flow(Team team, const Picture* now, PointColor own, int scale, float weights,
                         Point centre, Point guess) {
  SHARED_PTR FlowSpace* space = team.flow;
  const FlowPlan plan = flow_plan(scale);
  const float spacing = spacing_of(scale);
  const float half_side = 0.5f * (float)kFlowSide;
  FOR_LANES(i, 0, kFlowTileSide * kFlowTileSide) {
    const Colors seen = sample_colors(now, upright_pose(centre.x, centre.y), scale, kFlowTileSide, i);
    STORE(space->tile[0] + i, seen.luma);
    STORE(space->tile[1] + i, seen.u);
    STORE(space->tile[2] + i, seen.v);
  }
  TEAM_SYNC();
  Best best = no_best();
  FOR_LANES(i, 0, kFlowSide * kFlowSide / kRowsAtOnce) {
    const int column = i % kFlowSide;
    const int top = i / kFlowSide * kRowsAtOnce;
    Lanes errors[kRowsAtOnce];
    sum_flow_errors(space, top * kFlowTileSide + column, errors);
    UNROLL for (int r = 0; r < kRowsAtOnce; ++r) {
      const int corner = (top + r) * kFlowTileSide + column;
      const int position = (top + r) * kFlowSide + column;
      const Colors middle = {under_middle(space->tile[0], corner), under_middle(space->tile[1], corner),
                             under_middle(space->tile[2], corner)};
      const Lanes unlike = 1.0f - 1.0f / (1.0f + unlikeness(middle, own));
      const Lanes error = errors[r] * (1.0f / (weights * outlier_error()));
      const Lanes dx = (lane_indices(column) - half_side) * spacing + (centre.x - guess.x);
      const Lanes dy = ((float)(top + r) - half_side) * spacing + (centre.y - guess.y);
      const Lanes distance = sqrt(squared(dx) + squared(dy) + 4.0f);
      const Lanes score =
          (-0.02f - error) * (1.0f + plan.color_pull * unlike + 0.1f * plan.stiffness * distance);
      STORE(space->score + position, score);
      STORE(space->cost + position, error + unlike);
      best = keep_best(best, score, position);
    }
  }
  const Winner winner = team_best(team, best);
  const int column = winner.index % kFlowSide;
  const int row = winner.index / kFlowSide;
  const float x = (float)column + peak_offset(space->score + winner.index, column, 1);
  const float y = (float)row + peak_offset(space->score + winner.index, row, kFlowSide);
  const Sweep sweep = {
      {make_point(centre.x + (x - half_side) * spacing, centre.y + (y - half_side) * spacing),
       space->cost[winner.index]},
      winner.score};
  return sweep;
}

// The middle scale reaches furthest in samples, and is the one that judges the match.
TEAM_FN FlowMatch local_flow(Team team, const Picture* before, const Picture* now,
                             GLOBAL const PointState* point) {
  FlowMatch result = {flow_guess(point->course, point->body, point->background), 0.0f};
  int scale = kScales - 1;
  KEEP_LOOP do {
    const float weights = cut_flow_patch(team, before, now, point, scale);
    const int sweeps = flow_plan(scale).sweeps;
    const float stride = (float)kFlowSide * spacing_of(scale);
    const float first = -0.5f * (float)(sweeps - 1) * stride;
    const Point guess = result.position;
    Sweep best = {result, -1e30f};
    int index = 0;
    KEEP_LOOP do {
      const int row = index / sweeps;
      const Point centre = make_point(guess.x + first + (float)(index % sweeps) * stride,
                                      guess.y + first + (float)row * stride);
      const Sweep sweep = sweep_flow(team, now, point->body.color, scale, weights, centre, guess);
      if (sweep.score > best.score) best = sweep;
    }
    while (++index < sweeps * sweeps);
    result.position = best.match.position;
    if (scale == 1) result.cost = best.match.cost;
  }
  while (--scale >= 0);
  return result;
}

TEAM_END
