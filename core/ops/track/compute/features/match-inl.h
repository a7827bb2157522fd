// Team code (see robust/team-inl.h): finding a point in its cost volume. A map is laid out as in FeatureMap.

TEAM_BEGIN

// One channel of the feature at a place in cells. It is not of unit length.
TEAM_FN float feature_at(GLOBAL const float* map, FeatureGrid grid, Point place, int channel) {
  GLOBAL const unsigned char* plane =
      (GLOBAL const unsigned char*)(map + cell_count(grid)) + channel * cell_count(grid);
  float sum = 0.0f;
  for (int i = 0; i < 4; ++i) {
    const Corner corner = corner_of(grid, place, i);
    sum += corner.weight * map[corner.cell] * (float)(plane[corner.cell] - kFeatureZero);
  }
  return sum;
}

// The mean place of the cells around the peak, by the softmax of their cosines.
TEAM_FN Point soft_argmax_near(GLOBAL const float* cosines, FeatureGrid grid, int peak) {
  const float sharpness = 30.0f;
  const int peak_row = peak / grid.stride;
  Sum4 sum = {0.0f, 0.0f, 0.0f, 0.0f};
  for (int i = 0; i < 9; ++i) {
    const int column = peak % grid.stride + i % 3 - 1;
    const int row = peak_row + i / 3 - 1;
    if (column < 0 || row < 0 || column >= grid.columns || row >= grid.rows) continue;
    const float weight = exp(sharpness * (cosines[row * grid.stride + column] - cosines[peak]));
    sum.a += weight;
    sum.b += weight * (float)column;
    sum.c += weight * (float)row;
  }
  return make_point(sum.b / sum.a, sum.c / sum.a);
}

// The best cell, where nearer ones are preferred: an animal has four legs that look alike.
TEAM_FN int find_peak(Team team, GLOBAL const float* cosines, FeatureGrid grid, Point place, float reach2) {
  Best best = no_best();
  FOR_LANES(i, 0, cell_count(grid)) {
    const Lanes column = lane_indices(i % grid.stride);
    const int row = i / grid.stride;
    const Lanes distance2 = squared(column - place.x) + squared((float)row - place.y);
    const Lanes score = LOAD(cosines + i) - 0.3f * distance2 / (distance2 + reach2);
    best = keep_best(best, if_less(column, (float)grid.columns, score, -9.0f), i);
  }
  return team_best(team, best).index;
}

// Padding has a cosine of 0.
TEAM_FN float mean_cosine(Team team, GLOBAL const float* cosines, FeatureGrid grid) {
  Lanes part = 0.0f;
  FOR_LANES(i, 0, cell_count(grid)) part += LOAD(cosines + i);
  float sum = 0.0f;
  team_sums(team, &part, &sum, 1);
  return sum / (float)(grid.columns * grid.rows);
}

// Corrects a point, and the sample that the robust tracker has just given it.
TEAM_FN void fuse_features(Team team, Layout layout, FeatureGrid grid, GLOBAL const float* cosines,
                           GLOBAL PointState* point, GLOBAL Sample* sample) {
  const Course course = point->course;
  const Point place = in_cells(layout, grid, make_point(course.pose.x, course.pose.y));
  const float mean = mean_cosine(team, cosines, grid);
  const int peak = find_peak(team, cosines, grid, place, reach2_of(course));
  if (TEAM_LEADER && wants_features(course, point->body)) {
    const Point found = soft_argmax_near(cosines, grid, peak);
    FeatureMatch match = {from_cells(layout, grid, found), length_of(found.x - place.x, found.y - place.y),
                          cosines[peak], cosines[peak], cosines[peak] - mean};
    for (int i = 0; i < 4; ++i) {
      const Corner corner = corner_of(grid, place, i);
      match.gain -= corner.weight * cosines[corner.cell];
    }
    const Verdict verdict = verdict_on(course, point->body, match);
    point->course = fused_course(course, match, verdict);
    if (verdict.restarts) point->body.velocity = make_point(0.0f, 0.0f);
    *sample = fused_sample(layout, point->course, *sample, match, verdict);
  }
}

TEAM_END
