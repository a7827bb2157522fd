// Team code (see team-inl.h): the wide search for a point that is not where it was expected.

TEAM_BEGIN

// NOLINTNEXTLINE(performance-enum-size): this is C too
enum {
  kSearchScale = kScales - 1,
  kSearchSums = 3,
  kRowsAtOnce = 4,  // rows of the cost volume that share each load of the template
};

// Lays out the template's weights, summing to 1, and its weighted deviations. Gives its mean and variance.
TEAM_FN Lighting prepare_search(Team team, GLOBAL const PointState* point, int which) {
  GLOBAL const float* weight = point->weight[kSearchScale];
  GLOBAL const float* wanted = point->templates[which].luma[kSearchScale];
  Lanes parts[kSearchSums];
  clear_lanes(parts, kSearchSums);
  FOR_INNER_ROWS(i) {
    const Lanes value = LOAD(wanted + i) - 128.0f;
    parts[0] += LOAD(weight + i);
    parts[1] += LOAD(weight + i) * value;
    parts[2] += LOAD(weight + i) * value * value;
  }
  float sums[kSearchSums];
  team_sums(team, parts, sums, kSearchSums);
  const float per_weight = 1.0f / (sums[0] + 1e-6f);
  const float mean = sums[1] * per_weight + 128.0f;
  FOR_INNER_ROWS(i) {
    const Lanes w = LOAD(weight + i) * per_weight;
    STORE(team.search->weight + i, w);
    STORE(team.search->weighted_template + i, w * (LOAD(wanted + i) - mean));
  }
  const Lighting own = {1.0f, 0.0f, mean, larger(sums[2] * per_weight - squared(mean - 128.0f), 0.0f), mean};
  return own;
}

// Copies the picture around `pose` into the tile with the pose undone, so that the template only slides.
TEAM_FN void fill_tile(Team team, const Picture* picture, Affine pose) {
  const int level = level_for(picture->layout, pose, kSearchScale);
  const Level pixels = luma_level(picture, level);
  const float zoom = zoom_of(picture->layout, level);
  FOR_LANES(i, 0, kTileSide * kTileSide) {
    const Lanes dx = offset_x(i, kTileSide) * spacing_of(kSearchScale);
    const Lanes dy = offset_y(i, kTileSide) * spacing_of(kSearchScale);
    STORE(team.search->tile + i,
          sample_level(pixels, mapped_x(pose, dx, dy) * zoom, mapped_y(pose, dx, dy) * zoom) - 128.0f);
  }
}

// The weighted sums of the tile under the template, for one row of the cost volume.
typedef struct {
  Lanes mean;
  Lanes mean_square;
  Lanes covariance;
} Overlap;

TEAM_FN void overlap_rows(SHARED_PTR const SearchSpace* space, int column, int top, Overlap* rows) {
  UNROLL for (int r = 0; r < kRowsAtOnce; ++r) rows[r].mean = rows[r].mean_square = rows[r].covariance = 0.0f;
  KEEP_LOOP for (int y = 1; y < kPatchSide - 1; ++y) {
    for (int x = 1; x < kPatchSide - 1; ++x) {
      const Lanes w = space->weight[y * kPatchSide + x];
      const Lanes wanted = space->weighted_template[y * kPatchSide + x];
      UNROLL for (int r = 0; r < kRowsAtOnce; ++r) {
        const Lanes seen = LOAD(space->tile + (top + r + y) * kTileSide + column + x);
        const Lanes weighted = w * seen;
        rows[r].mean += weighted;
        rows[r].mean_square += weighted * seen;
        rows[r].covariance += wanted * seen;
      }
    }
  }
}

// Slides a template's coarsest scale over a square around `pose`, and gives the pose where it fits best.
TEAM_FN Affine search_around(Team team, const Picture* picture, GLOBAL const PointState* point, int which,
                             Affine pose) {
  const Lighting wanted = prepare_search(team, point, which);
  fill_tile(team, picture, pose);
  TEAM_SYNC();
  const float spacing = spacing_of(kSearchScale);
  const float half_side = 0.5f * (float)kSearchSide;
  Best best = no_best();
  FOR_LANES(i, 0, kSearchSide * kSearchSide / kRowsAtOnce) {
    const int column = i % kSearchSide;
    const int top = i / kSearchSide * kRowsAtOnce;
    Overlap rows[kRowsAtOnce];
    overlap_rows(team.search, column, top, rows);
    UNROLL for (int r = 0; r < kRowsAtOnce; ++r) {
      const Lanes dx = (lane_indices(column) - half_side) * spacing;
      const Lanes dy = ((float)(top + r) - half_side) * spacing;
      const Lanes variance = rows[r].mean_square - squared(rows[r].mean);
      const Lanes mean = rows[r].mean + 128.0f;
      const Lanes likeness = 2.0f * rows[r].covariance / (wanted.wanted_variance + variance + 10.0f);
      const Lanes exposure = (mean - wanted.wanted_mean) / (mean + wanted.wanted_mean + 20.0f);
      const Lanes remoteness = (squared(dx) + squared(dy)) * (0.1f / squared(half_side * spacing));
      const Lanes inside = is_inside(picture->layout, mapped_x(pose, dx, dy), mapped_y(pose, dx, dy));
      best = keep_best(best, likeness - squared(exposure) - remoteness + 8.0f * inside,
                       (top + r) * kSearchSide + column);
    }
  }
  const int index = team_best(team, best).index;
  const int row = index / kSearchSide;
  return recentred(pose, ((float)(index % kSearchSide) - half_side) * spacing,
                   ((float)row - half_side) * spacing);
}

TEAM_END
