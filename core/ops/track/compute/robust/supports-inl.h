// Team code (see team-inl.h): the motion of the whole picture, which all points share.

TEAM_BEGIN

// Notes support `index`, whose match is in picture pixels, and links it to the step before, if any.
TEAM_FN void record_support(Team team, Layout layout, GLOBAL Supports* supports, GLOBAL const Flow* earlier,
                            int has_earlier, int index, Point match, float weight) {
  const Point start = support_start(layout, index);
  const Point place = make_point(start.x * layout.per_pixel, start.y * layout.per_pixel);
  Best nearest = no_best();
  FOR_LANES(i, 0, has_earlier ? layout.supports : 0) {
    const Lanes distance2 = squared(LOAD(earlier->x + i) + LOAD(earlier->dx + i) - place.x) +
                            squared(LOAD(earlier->y + i) + LOAD(earlier->dy + i) - place.y);
    const Lanes nearness = 1.0f / (1.0f + squared(distance2 * (1.0f / squared(layout.cell))));
    nearest = keep_best(nearest, if_less(0.0f, LOAD(earlier->weight + i), nearness, 0.0f), i);
  }
  const Winner parent = team_best(team, nearest);
  if (TEAM_LEADER) {
    supports->now.x[index] = place.x;
    supports->now.y[index] = place.y;
    supports->now.dx[index] = weight > 0.0f ? match.x * layout.per_pixel - place.x : 0.0f;
    supports->now.dy[index] = weight > 0.0f ? match.y * layout.per_pixel - place.y : 0.0f;
    supports->now.weight[index] = weight;
    const int linked = parent.score > 0.0f;
    supports->before.x[index] = linked ? earlier->x[parent.index] : 0.0f;
    supports->before.y[index] = linked ? earlier->y[parent.index] : 0.0f;
    supports->before.dx[index] = linked ? earlier->dx[parent.index] : 0.0f;
    supports->before.dy[index] = linked ? earlier->dy[parent.index] : 0.0f;
    supports->before.weight[index] = linked ? parent.score : 0.0f;
  }
}

TEAM_FN Point picture_centre(Layout layout) { return make_point(0.5f * layout.width, 0.5f * layout.height); }

// Takes the motion at one place, and grows it over all supports that share it. A single fit to the whole
// picture would settle between the background and a large thing passing in front.
TEAM_FN void fit_layer(Team team, Layout layout, GLOBAL Supports* supports, int index) {
  const int row = index / kLayerColumns;
  const Point seed = make_point(((float)(index % kLayerColumns) + 0.5f) * layout.width / (float)kLayerColumns,
                                ((float)row + 0.5f) * layout.height / (float)kLayerRows);
  const Point centre = picture_centre(layout);
  GLOBAL const Flow* now = &supports->now;
  SHARED_PTR float* weight = team.support_weight;

  FOR_LANES(i, 0, layout.supports) STORE(weight + i, nearby_weight(layout, now, i, seed));
  const FitPlan nearby = {6, 0.5f, 0.02f, 1};
  Affine motion = fit_motion(team, now, layout.supports, seed, no_motion(), no_motion(), nearby).motion;
  motion = recentred(motion, centre.x - seed.x, centre.y - seed.y);

  FOR_LANES(i, 0, layout.supports) STORE(weight + i, LOAD(now->weight + i));
  const FitPlan whole = {3, 0.8f, 0.005f, 0};
  const Fit fit = fit_motion(team, now, layout.supports, centre, motion, motion, whole);

  FOR_LANES(i, 0, layout.supports) {
    STORE(weight + i, LOAD(now->weight + i) * LOAD(supports->before.weight + i) *
                          agreement_with(now, i, fit.motion, centre, 0.005f));
  }
  const FitPlan earlier = {4, 1.0f, 0.005f, 1};
  const Fit before =
      fit_motion(team, &supports->before, layout.supports, centre, fit.motion, fit.motion, earlier);
  const Layer layer = {fit.motion, before.motion, fit.mass};
  if (TEAM_LEADER) supports->layers[index] = layer;
}

TEAM_END
