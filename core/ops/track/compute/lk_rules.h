#pragma once

#include "core/base/portable.h"
#include "core/ops/track/compute/pyramid_layout.h"

// The scalar half of Lucas-Kanade, shared by the CPU code and the kernels, which supply the window sums.
// Sums are weighted by w; t is the template, gx and gy its gradients, and d the picture minus the template.

PORTABLE_BEGIN

// NOLINTNEXTLINE(performance-enum-size): this is C too
enum {
  kLkWindow = 16,
  kLkIterations = 12,
  kLkThreads = 64,  // the device block that follows one point
};

// The pyramid levels to work through, as far as the picture has them.
typedef struct {
  int coarsest;
  int finest;
} LkLevels;

PORTABLE_FN LkLevels lk_all_levels() {
  const LkLevels all = {kMaxPyramidLevels - 1, 0};
  return all;
}

// A column's or row's weight: a bell, and nothing outside the picture.
PORTABLE_FN float lk_weight(int index, int window_origin, int side) {
  const float offset = (float)index - 7.5f;
  const float bell = 1.0f - offset * offset * (1.0f / 90.0f);
  const int pixel = window_origin + index;
  return pixel >= 0 && pixel < side ? bell * bell : 0.0f;
}

// The normal equations of a template. Means are taken out, so a change of brightness moves nothing.
typedef struct {
  float per_weight;
  Point mean_gradient;
  float inverse_xx;
  float inverse_xy;
  float inverse_yy;
  float cornerness;  // about the mean squared gradient in the weakest direction
  float texture;     // the mean squared gradient
} LkSystem;

// first: w, w gx, w gy, unused. second: w gx gx, w gx gy, w gy gy, unused.
PORTABLE_FN LkSystem lk_system(Sum4 first, Sum4 second) {
  // Damping leaves a flat patch, or the direction along an edge, where the coarser level put it.
  const float damping = 0.1f;
  LkSystem system;
  system.per_weight = 1.0f / (first.a + 1e-6f);
  const Point mean = make_point(first.b * system.per_weight, first.c * system.per_weight);
  const float xx = second.a * system.per_weight - mean.x * mean.x + damping;
  const float xy = second.b * system.per_weight - mean.x * mean.y;
  const float yy = second.c * system.per_weight - mean.y * mean.y + damping;
  const float per_determinant = 1.0f / clamp_float(xx * yy - xy * xy, damping * damping, 1e12f);
  system.mean_gradient = mean;
  system.inverse_xx = yy * per_determinant;
  system.inverse_xy = -xy * per_determinant;
  system.inverse_yy = xx * per_determinant;
  system.texture = xx + yy;
  system.cornerness = (xx * yy - xy * xy) / (xx + yy) - damping;
  return system;
}

// residual: w d gx, w d gy, w d, w d d.
PORTABLE_FN Point lk_update(LkSystem system, Sum4 residual) {
  const float x = (residual.a - system.mean_gradient.x * residual.c) * system.per_weight;
  const float y = (residual.b - system.mean_gradient.y * residual.c) * system.per_weight;
  return make_point(clamp_float(-(system.inverse_xx * x + system.inverse_xy * y), -3.0f, 3.0f),
                    clamp_float(-(system.inverse_xy * x + system.inverse_yy * y), -3.0f, 3.0f));
}

// Coarse levels only need to land within reach of the next.
PORTABLE_FN int lk_converged(Point update, int level) {
  const float enough = level == 0 ? 0.01f : 0.1f;
  return update.x * update.x + update.y * update.y < enough * enough;
}

// What is left unexplained, as the squared shift in pixels that would leave as much.
PORTABLE_FN float lk_mismatch(LkSystem system, Sum4 residual) {
  const float noise = 8.0f;
  const float mean = residual.c * system.per_weight;
  return (residual.d * system.per_weight - mean * mean) / (system.texture + noise);
}

// Keeps a wandering estimate within a window's reach of the level.
PORTABLE_FN Point lk_confine(Point position, int width, int height) {
  return make_point(clamp_float(position.x, -(float)kLkWindow, (float)(width + kLkWindow)),
                    clamp_float(position.y, -(float)kLkWindow, (float)(height + kLkWindow)));
}

typedef struct {
  Point position;
  float mismatch;
  float cornerness;
} LkMatch;

PORTABLE_FN int inside_picture(Point position, int width, int height) {
  return position.x >= 0.0f && position.y >= 0.0f && position.x <= (float)width &&
         position.y <= (float)height;
}

// From 1 for a perfect step down to 0 for one that lost the point. `returned` is the match followed back.
PORTABLE_FN float lk_confidence(Point start, LkMatch match, Point returned, int width, int height) {
  const float round_trip_limit = 1.0f;
  const float mismatch_limit = 4.0f;
  if (!inside_picture(match.position, width, height)) return 0.0f;
  const float dx = returned.x - start.x;
  const float dy = returned.y - start.y;
  return clamp_float(1.0f - sqrt(dx * dx + dy * dy) / round_trip_limit, 0.0f, 1.0f) *
         clamp_float(1.0f - match.mismatch / mismatch_limit, 0.0f, 1.0f);
}

PORTABLE_END
