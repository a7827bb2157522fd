// Team code (see team-inl.h): cutting a point's patches out of the picture, and keeping its templates.

TEAM_BEGIN

// A patch's outermost pixels weigh nothing and serve only for gradients, so sums skip its first and last row.
#define FOR_INNER_ROWS(i) FOR_LANES(i, kPatchSide, kPatchPixels - kPatchSide)

// Working pixels between a patch's samples.
TEAM_FN float spacing_of(int scale) { return scale == 0 ? 1.0f : (scale == 1 ? 2.25f : 5.0625f); }

TEAM_FN Lanes patch_radius2(int i) {
  return squared(offset_x(i, kPatchSide)) + squared(offset_y(i, kPatchSide));
}

// The pyramid level whose pixels are nearest in size to a patch's.
TEAM_FN int level_for(Layout layout, Affine pose, int scale) {
  const float area = fabs(area_of(pose)) * squared(spacing_of(scale));
  const float octaves = clamp_float(floor(0.5f * log2(area) + 0.5f), -8.0f, 8.0f);
  return clamp_int(layout.level + (int)octaves, 0, layout.levels - 1);
}

// Level pixels per working pixel.
TEAM_FN float zoom_of(Layout layout, int level) { return (float)(1 << layout.level) / (float)(1 << level); }

// Fills one scale of the team's view with the picture's luma under `pose`.
TEAM_FN void view_luma(Team team, const Picture* picture, GLOBAL const PointState* point, Affine pose,
                       int scale) {
  const int level = level_for(picture->layout, pose, scale);
  const Level pixels = luma_level(picture, level);
  const float zoom = zoom_of(picture->layout, level);
  const float spacing = spacing_of(scale);
  FOR_LANES(i, 0, kPatchPixels) {
    const Lanes dx = offset_x(i, kPatchSide) * spacing;
    const Lanes dy = offset_y(i, kPatchSide) * spacing;
    const Lanes x = mapped_x(pose, dx, dy);
    const Lanes y = mapped_y(pose, dx, dy);
    STORE(team.view->seen.luma[scale] + i, sample_level(pixels, x * zoom, y * zoom));
    STORE(team.view->weight[scale] + i, LOAD(point->weight[scale] + i) * is_inside(picture->layout, x, y));
  }
}

TEAM_FN void view_color(Team team, const Picture* picture, Affine pose, int scale) {
  const float spacing = spacing_of(scale);
  FOR_LANES(i, 0, kPatchPixels) {
    const Lanes dx = offset_x(i, kPatchSide) * spacing;
    const Lanes dy = offset_y(i, kPatchSide) * spacing;
    const Lanes x = mapped_x(pose, dx, dy) * picture->chroma_zoom.x;
    const Lanes y = mapped_y(pose, dx, dy) * picture->chroma_zoom.y;
    STORE(team.view->seen.u + i, sample_level(picture->u, x, y));
    STORE(team.view->seen.v + i, sample_level(picture->v, x, y));
  }
}

TEAM_FN void view_all(Team team, const Picture* picture, GLOBAL const PointState* point, Affine pose) {
  for (int scale = 0; scale < kScales; ++scale) view_luma(team, picture, point, pose, scale);
  view_color(team, picture, pose, 0);
}

TEAM_FN float centre_of(SHARED_PTR const float* patch) {
  SHARED_PTR const float* corner = patch + (kPatchSide / 2 - 1) * (kPatchSide + 1);
  return 0.25f * (corner[0] + corner[1] + corner[kPatchSide] + corner[kPatchSide + 1]);
}

// At the middle of the view.
TEAM_FN PointColor color_seen(Team team) {
  SHARED_PTR const Patches* seen = &team.view->seen;
  const PointColor color = {centre_of(seen->luma[1]), centre_of(seen->u), centre_of(seen->v)};
  return color;
}

// Cuts both templates. Pixels unlike the point's own colour weigh less, the more so the further away they
// are, which keeps a point near an edge on its own surface.
TEAM_FN void cut_templates(Team team, const Picture* picture, GLOBAL PointState* point, Affine pose) {
  SHARED_PTR const View* view = team.view;
  FOR_LANES(i, 0, kPatchPixels) {
    const Lanes ring = larger(fabs(offset_x(i, kPatchSide)), fabs(offset_y(i, kPatchSide)));
    const Lanes window = if_less(ring, 7.0f, 1.0f - patch_radius2(i) * (1.0f / 121.0f), 0.0f);
    // NOLINTNEXTLINE(modernize-loop-convert): this is C too
    for (int scale = 0; scale < kScales; ++scale) STORE(point->weight[scale] + i, window);
  }
  view_all(team, picture, point, pose);
  TEAM_SYNC();
  const float luma = centre_of(view->seen.luma[0]);
  const float u = centre_of(view->seen.u);
  const float v = centre_of(view->seen.v);
  TEAM_SYNC();
  // The finest scale comes last, and leaves its colour in the view.
  for (int scale = kScales - 1; scale >= 0; --scale) {
    view_color(team, picture, pose, scale);
    FOR_LANES(i, 0, kPatchPixels) {
      const Lanes seen = LOAD(view->seen.luma[scale] + i);
      const Lanes hue2 = squared(LOAD(view->seen.u + i) - u) + squared(LOAD(view->seen.v + i) - v);
      const Lanes unlike = squared(seen - luma) * (1.0f / squared(60.0f)) + hue2 * (1.0f / squared(12.0f));
      const Lanes distance2 = patch_radius2(i) * squared(spacing_of(scale));
      STORE(point->weight[scale] + i,
            LOAD(view->weight[scale] + i) / (1.0f + unlike * distance2 / (distance2 + 25.0f)));
      // NOLINTNEXTLINE(modernize-loop-convert): this is C too
      for (int which = 0; which < 2; ++which) {
        STORE(point->templates[which].luma[scale] + i, seen);
        STORE(point->templates[which].u + i, LOAD(view->seen.u + i));
        STORE(point->templates[which].v + i, LOAD(view->seen.v + i));
      }
    }
  }
}

TEAM_FN void blend_into(GLOBAL float* kept, SHARED_PTR const float* seen, Lanes share) {
  STORE(kept, LOAD(kept) + (LOAD(seen) - LOAD(kept)) * share);
}

// Blends the view, which shows `pose`, into the recent template. What does not move with the point blurs
// away.
TEAM_FN void refresh_template(Team team, Layout layout, GLOBAL PointState* point, Affine pose) {
  GLOBAL Patches* recent = &point->templates[kRecentTemplate];
  SHARED_PTR const Patches* seen = &team.view->seen;
  for (int scale = 0; scale < kScales; ++scale) {
    FOR_LANES(i, 0, kPatchPixels) {
      const Lanes dx = offset_x(i, kPatchSide) * spacing_of(scale);
      const Lanes dy = offset_y(i, kPatchSide) * spacing_of(scale);
      const Lanes share = 0.45f * is_inside(layout, mapped_x(pose, dx, dy), mapped_y(pose, dx, dy));
      blend_into(recent->luma[scale] + i, seen->luma[scale] + i, share);
      if (scale == 0) {
        blend_into(recent->u + i, seen->u + i, share);
        blend_into(recent->v + i, seen->v + i, share);
      }
    }
  }
}

// The change of lighting from a template to the view: seen = gain * wanted + offset.
typedef struct {
  float gain;
  float offset;
  float wanted_mean;
  float wanted_variance;
  float seen_mean;
} Lighting;

TEAM_FN Lighting lighting_of(Team team, GLOBAL const Patches* wanted, int scale) {
  // Centred values keep the variances' precision.
  const float grey = 128.0f;
  const float noise = 80.0f;
  Lanes parts[5];
  clear_lanes(parts, 5);
  FOR_INNER_ROWS(i) {
    const Lanes w = LOAD(team.view->weight[scale] + i);
    const Lanes before = LOAD(wanted->luma[scale] + i) - grey;
    const Lanes now = LOAD(team.view->seen.luma[scale] + i) - grey;
    parts[0] += w;
    parts[1] += w * before;
    parts[2] += w * before * before;
    parts[3] += w * now;
    parts[4] += w * now * now;
  }
  float sums[5];
  team_sums(team, parts, sums, 5);
  const float per_weight = 1.0f / (sums[0] + 1e-6f);
  const float seen_variance = larger(sums[4] * per_weight - squared(sums[3] * per_weight), 0.0f);
  Lighting light;
  light.wanted_mean = sums[1] * per_weight + grey;
  light.wanted_variance = larger(sums[2] * per_weight - squared(sums[1] * per_weight), 0.0f);
  light.seen_mean = sums[3] * per_weight + grey;
  light.gain = clamp_float(sqrt((seen_variance + noise) / (light.wanted_variance + noise)), 0.6f, 1.6f);
  light.offset = light.seen_mean - light.gain * light.wanted_mean;
  return light;
}

// A relit template beside the view, at pixels i on.
typedef struct {
  Lanes difference;  // the template minus the view
  Lanes gx;          // the mean of their gradients
  Lanes gy;
  Lanes discord;  // the squared difference of their gradients
  Lanes energy;   // the sum of their squared gradients: as much as `discord` if they are unrelated
} Comparison;

TEAM_FN Comparison compare_at(Team team, GLOBAL const Patches* wanted, int scale, Lighting light, int i) {
  GLOBAL const float* before = wanted->luma[scale] + i;
  SHARED_PTR const float* now = team.view->seen.luma[scale] + i;
  const Lanes before_x = (LOAD(before + 1) - LOAD(before - 1)) * (0.5f * light.gain);
  const Lanes before_y = (LOAD(before + kPatchSide) - LOAD(before - kPatchSide)) * (0.5f * light.gain);
  const Lanes now_x = (LOAD(now + 1) - LOAD(now - 1)) * 0.5f;
  const Lanes now_y = (LOAD(now + kPatchSide) - LOAD(now - kPatchSide)) * 0.5f;
  Comparison pixel;
  pixel.difference = LOAD(before) * light.gain + light.offset - LOAD(now);
  pixel.gx = (before_x + now_x) * 0.5f;
  pixel.gy = (before_y + now_y) * 0.5f;
  pixel.discord = squared(before_x - now_x) + squared(before_y - now_y);
  pixel.energy = squared(before_x) + squared(before_y) + squared(now_x) + squared(now_y);
  return pixel;
}

TEAM_END
