// Team code (see team-inl.h): fitting a pose to the picture at all scales at once, and judging the result.

TEAM_BEGIN

// Where row `row` and column `column` >= `row` of a symmetric 6x6 matrix lie in its upper triangle.
TEAM_FN int triangle_index(int row, int column) { return row * (11 - row) / 2 + column; }

// NOLINTNEXTLINE(performance-enum-size): this is C too
enum { kTriangleSize = 21 };

// Solves a positive definite system for the six members of a motion, overwriting both sides.
TEAM_FN Affine solve_for_motion(float* triangle, float* right) {
  UNROLL for (int i = 0; i < 6; ++i) {
    UNROLL for (int j = i + 1; j < 6; ++j) {
      const float factor = triangle[triangle_index(i, j)] / triangle[triangle_index(i, i)];
      UNROLL for (int k = j; k < 6; ++k) {
        triangle[triangle_index(j, k)] -= factor * triangle[triangle_index(i, k)];
      }
      right[j] -= factor * right[i];
    }
  }
  UNROLL for (int i = 5; i >= 0; --i) {
    UNROLL for (int j = i + 1; j < 6; ++j) right[i] -= triangle[triangle_index(i, j)] * right[j];
    right[i] /= triangle[triangle_index(i, i)];
  }
  const Affine motion = {right[0], right[1], right[2], right[3], right[4], right[5]};
  return motion;
}

// The normal equations for a motion of the template, and what tells whether it matches at all.
// NOLINTNEXTLINE(performance-enum-size): this is C too
enum {
  kRightSide = kTriangleSize,
  kDiscord = kRightSide + 6,
  kEnergy,
  kAlignSums,
};

typedef struct {
  int iterations;
  float position_stiffness;  // how firmly the starting pose is believed
  float shape_stiffness;
  float coarse_weight;
  float discord_limit;  // a template that matches worse than this moves nothing
} AlignPlan;

typedef struct {
  Affine pose;
  float discord;  // 0 for the same gradients, 1 for unrelated ones
} Alignment;

// Adds one scale of the view to the lanes' `parts`.
TEAM_FN void add_scale(Team team, GLOBAL const Patches* wanted, int scale, float importance, Lanes* parts) {
  const Lighting light = lighting_of(team, wanted, scale);
  const float per_spacing = 1.0f / spacing_of(scale);
  Lanes offset_parts[8];
  clear_lanes(offset_parts, 8);
  FOR_INNER_ROWS(i) {
    const Comparison pixel = compare_at(team, wanted, scale, light, i);
    // Errors grow with the gradient, so a strong edge has little more say than faint texture.
    const Lanes per_variance = 1.0f / (36.0f + 0.16f * (squared(pixel.gx) + squared(pixel.gy)));
    const Lanes trust = LOAD(team.view->weight[scale] + i) * per_variance;
    const Lanes outlier = 1.0f + 0.1f * (squared(pixel.difference) + pixel.discord) * per_variance;
    const Lanes w = trust * importance / squared(outlier);
    const Lanes dx = offset_x(i, kPatchSide);
    const Lanes dy = offset_y(i, kPatchSide);
    const Lanes slope[6] = {pixel.gx * per_spacing, pixel.gy * per_spacing, pixel.gx * dx,
                            pixel.gx * dy,          pixel.gy * dx,          pixel.gy * dy};
    UNROLL for (int row = 0; row < 6; ++row) {
      const Lanes weighted = w * slope[row];
      offset_parts[row] += weighted;
      parts[kRightSide + row] += weighted * pixel.difference;
      UNROLL for (int column = row; column < 6; ++column) {
        parts[triangle_index(row, column)] += weighted * slope[column];
      }
    }
    offset_parts[6] += w * pixel.difference;
    offset_parts[7] += w;
    parts[kDiscord] += trust * pixel.discord;
    parts[kEnergy] += trust * (pixel.energy + 2.0f);
  }

  // Eliminates the scale's own brightness offset from the equations. Each lane takes its share off.
  float offset_sums[8];
  team_sums(team, offset_parts, offset_sums, 8);
  UNROLL for (int row = 0; row < 6; ++row) {
    const float mean = offset_sums[row] / (offset_sums[7] + 1e-6f);
    parts[kRightSide + row] -= mean * offset_parts[6];
    UNROLL for (int column = row; column < 6; ++column) {
      parts[triangle_index(row, column)] -= mean * offset_parts[column];
    }
  }
}

// One damped Gauss-Newton step, which also draws back what has been `travelled` from the starting pose.
TEAM_FN Affine alignment_step(float* sums, Affine travelled, AlignPlan plan) {
  const float so_far[6] = {travelled.x, travelled.y, travelled.xx, travelled.xy, travelled.yx, travelled.yy};
  UNROLL for (int i = 0; i < 6; ++i) {
    const float stiffness = i < 2 ? plan.position_stiffness : plan.shape_stiffness;
    sums[triangle_index(i, i)] += stiffness;
    sums[kRightSide + i] -= stiffness * so_far[i];
  }
  return solve_for_motion(sums, sums + kRightSide);
}

TEAM_FN Alignment align(Team team, const Picture* picture, GLOBAL const PointState* point, int which,
                        Affine start, AlignPlan plan) {
  Alignment result = {start, 0.0f};
  Affine travelled = no_motion();
  int iteration = 0;
  int done = 0;
  KEEP_LOOP do {
    Lanes parts[kAlignSums];
    clear_lanes(parts, kAlignSums);
    KEEP_LOOP for (int scale = 0; scale < kScales; ++scale) {
      view_luma(team, picture, point, result.pose, scale);
    }
    TEAM_SYNC();
    KEEP_LOOP for (int scale = 0; scale < kScales; ++scale) {
      const float importance = scale == 0 ? 1.0f : (scale == 1 ? 0.5f : plan.coarse_weight);
      add_scale(team, &point->templates[which], scale, importance, parts);
    }
    float sums[kAlignSums];
    team_sums(team, parts, sums, kAlignSums);
    result.discord = sums[kDiscord] / (sums[kEnergy] + 1e-6f);
    const Affine step = alignment_step(sums, travelled, plan);
    const Affine next = nudged_by(result.pose, step);
    const float distance = length_of(step.x, step.y);
    const int sound = (result.discord <= plan.discord_limit) & (distance < 16.0f) & has_plausible_shape(next);
    if (sound) result.pose = next;
    travelled = add_scaled(travelled, step, 1.0f);
    ++iteration;
    done = !sound | (distance < 0.05f) | (iteration == plan.iterations);
  }
  while (!done);
  return result;
}

// How far pixels i on of the finest scale are from the template's, from 0 to 1.
TEAM_FN Lanes color_mismatch(Team team, GLOBAL const Patches* wanted, Lighting light, Comparison pixel,
                             int i) {
  const Lanes u = LOAD(wanted->u + i);
  const Lanes v = LOAD(wanted->v + i);
  const Lanes hue2 = squared(u - LOAD(team.view->seen.u + i)) + squared(v - LOAD(team.view->seen.v + i));
  const Lanes saturation2 = squared(u - 128.0f) + squared(v - 128.0f);
  const float exposure =
      (light.seen_mean - light.wanted_mean) / (light.seen_mean + light.wanted_mean + 20.0f);
  const Lanes luma_variance = 6.25f + 0.04f * light.wanted_variance + 0.125f * pixel.energy;
  const Lanes surprise = squared(pixel.difference) / luma_variance + hue2 / (64.0f + 0.03f * saturation2) +
                         squared(exposure / 0.2f);
  return surprise / (surprise + 2.0f);
}

// Narrows the view's finest weights to the point, so that what covers only its surroundings counts less.
TEAM_FN void focus_view(Team team) {
  SHARED_PTR float* weight = team.view->weight[0];
  FOR_INNER_ROWS(i) STORE(weight + i, LOAD(weight + i) / squared(1.0f + patch_radius2(i) * (1.0f / 12.0f)));
}

TEAM_FN Mismatch mismatch_of(Team team, GLOBAL const Patches* wanted) {
  Mismatch mismatch = {0.0f, 0.0f};
  KEEP_LOOP for (int scale = 0; scale < kScales; ++scale) {
    const Lighting light = lighting_of(team, wanted, scale);
    Lanes parts[5];
    clear_lanes(parts, 5);
    FOR_INNER_ROWS(i) {
      const Comparison pixel = compare_at(team, wanted, scale, light, i);
      const Lanes w = LOAD(team.view->weight[scale] + i);
      const Lanes normalised = w / (pixel.energy + 12.5f);
      parts[0] += w;
      parts[1] += normalised * pixel.discord;
      parts[2] += normalised * pixel.energy;
      if (scale == 0) {
        const Lanes central = w / squared(1.0f + patch_radius2(i) * 0.2f);
        parts[3] += central;
        parts[4] += central * color_mismatch(team, wanted, light, pixel, i);
      }
    }
    float sums[5];
    team_sums(team, parts, sums, 5);
    const float flat = 0.1f * sums[0] + 1e-4f;
    mismatch.structure += (sums[1] + 0.5f * flat) / (sums[2] + flat) * (1.0f / (float)kScales);
    if (scale == 0) mismatch.centre = (sums[4] + 1e-4f) / (sums[3] + 1e-4f);
  }
  return mismatch;
}

TEAM_END
