// Team code (see team-inl.h): the motion of the surface that a point lies on.

TEAM_BEGIN

TEAM_FN Affine layer_motion_at(Layout layout, Affine motion, Point place) {
  return recentred(motion, place.x - picture_centre(layout).x, place.y - picture_centre(layout).y);
}

// The motion at `place` of the layer that best explains the supports, by the team's support weights.
TEAM_FN Affine likeliest_layer(Team team, Layout layout, GLOBAL const Supports* supports, Point place) {
  Lanes parts[kLayers];
  clear_lanes(parts, kLayers);
  FOR_LANES(i, 0, layout.supports) {
    UNROLL for (int layer = 0; layer < kLayers; ++layer) {
      parts[layer] +=
          LOAD(team.support_weight + i) *
          agreement_with(&supports->now, i, supports->layers[layer].motion, picture_centre(layout), 0.005f);
    }
  }
  float votes[kLayers];
  team_sums(team, parts, votes, kLayers);
  Winner best = {votes[0], 0};
  UNROLL for (int layer = 1; layer < kLayers; ++layer) {
    const Winner other = {votes[layer], layer};
    if (other.score > best.score) best = other;
  }
  return layer_motion_at(layout, supports->layers[best.index].motion, place);
}

// With its whole surface out of sight, a point keeps most of its motion relative to the largest layer.
TEAM_FN Affine coasting_motion(Layout layout, GLOBAL const Supports* supports, Course course) {
  int largest = 0;
  for (int layer = 1; layer < kLayers; ++layer) {
    if (supports->layers[layer].mass > supports->layers[largest].mass) largest = layer;
  }
  const Layer layer = supports->layers[largest];
  const Affine relative =
      add_scaled(course.motion, layer_motion_at(layout, layer.motion_before, course.origin), -1.0f);
  return add_scaled(layer_motion_at(layout, layer.motion, make_point(course.pose.x, course.pose.y)), relative,
                    0.95f);
}

// How the point's own surface moves on this step. Its supports are those nearby that moved as the point did
// on the step before, which holds however the camera shakes and whatever covers the point.
TEAM_FN Affine own_motion(Team team, Layout layout, GLOBAL const Supports* supports, Course course) {
  const Point place = make_point(course.pose.x, course.pose.y);
  Lanes nearby = 0.0f;
  FOR_LANES(i, 0, layout.supports) {
    Lanes weight = nearby_weight(layout, &supports->now, i, place);
    nearby += weight;
    if (course.has_motion) {
      const Lanes agreement =
          squared(agreement_with(&supports->before, i, course.motion, course.origin, 0.02f));
      weight = weight * (agreement * LOAD(supports->before.weight + i) + 1e-5f);
    }
    STORE(team.support_weight + i, weight);
  }
  float nearby_mass = 0.0f;
  team_sums(team, &nearby, &nearby_mass, 1);
  const Affine layer = likeliest_layer(team, layout, supports, place);
  const FitPlan plan = {4, 0.5f, 0.02f, 1};
  const Fit fit = fit_motion(team, &supports->now, layout.supports, place, layer, layer, plan);
  if (course.hidden_steps == 0) return fit.motion;
  const float coasting_mass = 0.005f * nearby_mass + 1e-9f;
  return blend(fit.motion, coasting_motion(layout, supports, course),
               coasting_mass / (coasting_mass + fit.mass));
}

// The motion of the nearest surface that does not move like `own`: a point on an edge may belong to it.
TEAM_FN Affine rival_motion(Team team, Layout layout, GLOBAL const Supports* supports, Point place,
                            Affine own) {
  GLOBAL const Flow* flow = &supports->now;
  Best heaviest = no_best();
  FOR_LANES(i, 0, layout.supports) {
    const Lanes error2 = misfit_of(flow, i, own, place).error2;
    const Lanes weight = nearby_weight(layout, flow, i, place) * error2 / (error2 + 2.0f);
    STORE(team.support_weight + i, weight);
    heaviest = keep_best(heaviest, weight, i);
  }
  const int seed = team_best(team, heaviest).index;
  const Affine layer = likeliest_layer(team, layout, supports, place);
  const Affine at_seed = {flow->dx[seed], flow->dy[seed], layer.xx, layer.xy, layer.yx, layer.yy};
  const Affine start = recentred(at_seed, place.x - flow->x[seed], place.y - flow->y[seed]);
  const FitPlan plan = {2, 0.5f, 0.02f, 0};
  return fit_motion(team, flow, layout.supports, place, start, layer, plan).motion;
}

TEAM_END
