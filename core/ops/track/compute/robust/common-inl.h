// Team code (see team-inl.h): small helpers over lanes.

TEAM_BEGIN

TEAM_FN void clear_lanes(Lanes* lanes, int count) { UNROLL for (int i = 0; i < count; ++i) lanes[i] = 0.0f; }

TEAM_FN Lanes mapped_x(Affine map, Lanes dx, Lanes dy) { return map.x + map.xx * dx + map.xy * dy; }

TEAM_FN Lanes mapped_y(Affine map, Lanes dx, Lanes dy) { return map.y + map.yx * dx + map.yy * dy; }

// Where items i on lie in a square of `side`, from its centre. Lanes never straddle two rows.
TEAM_FN Lanes offset_x(int i, int side) { return lane_indices(i % side) - 0.5f * (float)(side - 1); }

TEAM_FN float offset_y(int i, int side) {
  const int row = i / side;
  return (float)row - 0.5f * (float)(side - 1);
}

// 1 inside the picture and 0 outside.
TEAM_FN Lanes is_inside(Layout layout, Lanes x, Lanes y) {
  return if_less(smaller(smaller(x, layout.width - x), smaller(y, layout.height - y)), 0.0f, 0.0f, 1.0f);
}

TEAM_FN Best no_best() {
  const Best none = {-1e30f, 0.0f};
  return none;
}

// `score` is that of items i on.
TEAM_FN Best keep_best(Best best, Lanes score, int i) {
  const Best kept = {if_less(best.score, score, score, best.score),
                     if_less(best.score, score, lane_indices(i), best.index)};
  return kept;
}

TEAM_END
