// Team code (see team-inl.h): fitting one motion to weighted support points.

TEAM_BEGIN

typedef struct {
  Affine motion;
  float mass;  // the weight of the supports that agree with it
} Fit;

// What a motion leaves unexplained of supports i on, which lie at (dx, dy) from where it was fitted.
typedef struct {
  Lanes dx;
  Lanes dy;
  Lanes distance2;
  Lanes error_x;
  Lanes error_y;
  Lanes error2;
} Misfit;

TEAM_FN Misfit misfit_of(GLOBAL const Flow* flow, int i, Affine motion, Point origin) {
  Misfit misfit;
  misfit.dx = LOAD(flow->x + i) - origin.x;
  misfit.dy = LOAD(flow->y + i) - origin.y;
  misfit.distance2 = squared(misfit.dx) + squared(misfit.dy);
  misfit.error_x = LOAD(flow->dx + i) - mapped_x(motion, misfit.dx, misfit.dy);
  misfit.error_y = LOAD(flow->dy + i) - mapped_y(motion, misfit.dx, misfit.dy);
  misfit.error2 = squared(misfit.error_x) + squared(misfit.error_y);
  return misfit;
}

// Sums for a weighted fit of errors (u, v) at offsets (x, y).
// NOLINTNEXTLINE(performance-enum-size): this is C too
enum { kW, kWx, kWy, kWxx, kWxy, kWyy, kWu, kWux, kWuy, kWv, kWvx, kWvy, kFitSums };

// One least-squares step. Where supports are too few or too close to tell, rotation and zoom are `usual`'s.
TEAM_FN Affine refit(Affine motion, Affine usual, const float* sums) {
  const float stiffness = 500.0f;
  const float per_mass = 1.0f / (sums[kW] + 1e-12f);
  const Point centre = make_point(sums[kWx] * per_mass, sums[kWy] * per_mass);
  const Point error = make_point(sums[kWu] * per_mass, sums[kWv] * per_mass);
  const float xx = sums[kWxx] * per_mass - centre.x * centre.x + stiffness;
  const float xy = sums[kWxy] * per_mass - centre.x * centre.y;
  const float yy = sums[kWyy] * per_mass - centre.y * centre.y + stiffness;
  const float ux = sums[kWux] * per_mass - centre.x * error.x + stiffness * (usual.xx - motion.xx);
  const float uy = sums[kWuy] * per_mass - centre.y * error.x + stiffness * (usual.xy - motion.xy);
  const float vx = sums[kWvx] * per_mass - centre.x * error.y + stiffness * (usual.yx - motion.yx);
  const float vy = sums[kWvy] * per_mass - centre.y * error.y + stiffness * (usual.yy - motion.yy);
  const float per_determinant = 1.0f / larger(xx * yy - xy * xy, stiffness * stiffness);
  const Affine change = {error.x,
                         error.y,
                         (yy * ux - xy * uy) * per_determinant,
                         (xx * uy - xy * ux) * per_determinant,
                         (yy * vx - xy * vy) * per_determinant,
                         (xx * vy - xy * vx) * per_determinant};
  return add_scaled(motion, recentred(change, -centre.x, -centre.y), 1.0f);
}

// Rounds of reweighted least squares. The tolerance shrinks round by round, so one surface wins.
typedef struct {
  int rounds;
  float tolerance;   // on the last round
  float growth;      // of the tolerance with distance, for surfaces are not flat
  int from_scratch;  // the first round trusts every support
} FitPlan;

// Fits a motion about `origin` to the supports, weighted by the team's support weights.
TEAM_FN Fit fit_motion(Team team, GLOBAL const Flow* flow, int count, Point origin, Affine start,
                       Affine usual, FitPlan plan) {
  const float shrink = 3.0f;  // of the squared tolerance
  Fit fit = {start, 0.0f};
  float slack = 1.0f;
  for (int round = 1; round < plan.rounds; ++round) slack *= shrink;
  KEEP_LOOP for (int round = 0; round < plan.rounds; ++round) {
    const float least = plan.from_scratch && round == 0 ? 1e4f : slack * squared(plan.tolerance);
    Lanes parts[kFitSums];
    clear_lanes(parts, kFitSums);
    FOR_LANES(i, 0, count) {
      const Misfit m = misfit_of(flow, i, fit.motion, origin);
      const Lanes allowed = least + slack * squared(plan.growth) * m.distance2;
      const Lanes w = LOAD(team.support_weight + i) * squared(allowed / (allowed + m.error2));
      const Lanes wx = w * m.dx;
      const Lanes wy = w * m.dy;
      parts[kW] += w;
      parts[kWx] += wx;
      parts[kWy] += wy;
      parts[kWxx] += wx * m.dx;
      parts[kWxy] += wx * m.dy;
      parts[kWyy] += wy * m.dy;
      parts[kWu] += w * m.error_x;
      parts[kWux] += wx * m.error_x;
      parts[kWuy] += wy * m.error_x;
      parts[kWv] += w * m.error_y;
      parts[kWvx] += wx * m.error_y;
      parts[kWvy] += wy * m.error_y;
    }
    float sums[kFitSums];
    team_sums(team, parts, sums, kFitSums);
    fit.motion = refit(fit.motion, usual, sums);
    fit.mass = sums[kW];
    slack /= shrink;
  }
  return fit;
}

TEAM_FN Lanes distance2_from(GLOBAL const Flow* flow, int i, Point place) {
  return squared(LOAD(flow->x + i) - place.x) + squared(LOAD(flow->y + i) - place.y);
}

TEAM_FN Lanes nearby_weight(Layout layout, GLOBAL const Flow* flow, int i, Point place) {
  return LOAD(flow->weight + i) /
         squared(1.0f + distance2_from(flow, i, place) * (1.0f / squared(1.8f * layout.cell)));
}

// From 1 for supports that move by `motion`, which is about `origin`, down to 0.
TEAM_FN Lanes agreement_with(GLOBAL const Flow* flow, int i, Affine motion, Point origin, float growth) {
  const Misfit misfit = misfit_of(flow, i, motion, origin);
  const Lanes allowed = 1.0f + squared(growth) * misfit.distance2;
  return squared(allowed / (allowed + misfit.error2));
}

TEAM_END
