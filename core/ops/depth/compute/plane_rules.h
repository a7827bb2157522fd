#pragma once

#include "core/ops/depth/compute/fill_rules.h"

// How the guided method gives each sample a plane and a trust, from the samples around it. Planes are in
// inverse depth, in which a flat surface is linear across the picture.

PORTABLE_BEGIN

enum { kCellRadius = 3, kFitRounds = 3 };

// How one frame's samples lie.
typedef struct {
  int width;
  int height;
  float spacing;  // in pixels, where there are samples
  // Neighbours are looked up in a grid that keeps the nearest sample of each cell.
  int cell_side;
  int cells_across;
  int cells_down;
  int is_dense;
  // Close enough together that one lying behind those around it was seen through them.
  int is_scanned;
  float edge_weight;
} DepthPlan;

typedef struct __attribute__((aligned(16))) {
  float x;
  float y;
  float inverse;
  unsigned color;
} DepthSample;

// Y, U and V get ten bits each, so that all three can be blurred in one sum.
PORTABLE_FN unsigned pack_color(unsigned y, unsigned u, unsigned v) { return y | u << 10 | v << 20; }

PORTABLE_FN unsigned blur_colors(unsigned before, unsigned middle, unsigned after) {
  return (before + 2 * middle + after + pack_color(2, 2, 2)) >> 2 & pack_color(255, 255, 255);
}

PORTABLE_FN float channel_difference(unsigned a, unsigned b, int shift) {
  return fabs((float)((int)(a >> shift & 255) - (int)(b >> shift & 255)));
}

// Shadows change brightness and leave hue alone, so hue counts for more.
PORTABLE_FN float color_contrast(unsigned a, unsigned b) {
  return channel_difference(a, b, 0) + 1.5f * (channel_difference(a, b, 10) + channel_difference(a, b, 20));
}

// Another sample, as one sees it.
typedef struct {
  float x;  // in spacings
  float y;
  float rise;  // how much nearer it is, as a share
  float contrast;
  float weight;
  float strictness;  // distant ones may miss the plane by more
} Neighbour;

PORTABLE_FN Neighbour make_neighbour(DepthSample own, DepthSample other, float spacing) {
  const float x = (other.x - own.x) * (1.0f / spacing);
  const float y = (other.y - own.y) * (1.0f / spacing);
  const float contrast = color_contrast(own.color, other.color);
  const float falloff = 1.0f + (x * x + y * y) * 0.44f;
  const Neighbour neighbour = {x,
                               y,
                               lesser(other.inverse * (1.0f / own.inverse) - 1.0f, 10.0f),
                               contrast,
                               1.0f / (falloff * falloff * (1.0f + 0.04f * contrast)),
                               1.0f / (0.5f + x * x + y * y)};
  return neighbour;
}

// How much nearer the nearest neighbour on each side is.
typedef struct {
  float above;
  float below;
  float left;
  float right;
} Cover;

PORTABLE_FN int is_within(Neighbour other, float across, float down) {
  return greater(fabs(other.x) - across, fabs(other.y) - down) < 0.0f;
}

PORTABLE_FN Cover add_cover(Cover cover, Neighbour other) {
  const float nearer = lesser(other.rise / (1.0f + 0.005f * other.contrast), 1.0f);
  const float in_column = is_within(other, 0.45f, 1.6f) ? nearer : 0.0f;
  const float in_row = is_within(other, 2.4f, 0.8f) ? nearer : 0.0f;
  const Cover more = {greater(cover.above, other.y < 0.0f ? in_column : 0.0f),
                      greater(cover.below, other.y > 0.0f ? in_column : 0.0f),
                      greater(cover.left, other.x < 0.0f ? in_row : 0.0f),
                      greater(cover.right, other.x > 0.0f ? in_row : 0.0f)};
  return more;
}

// A LiDAR sits apart from the camera, and sees some things that are hidden in the picture. Those have nearer
// samples on two opposite sides, which no point on a slope has.
PORTABLE_FN float sample_trust(Cover cover, DepthPlan plan) {
  const float between = greater(lesser(cover.above, cover.below), lesser(cover.left, cover.right)) / 0.11f;
  const float beside = greater(cover.left, cover.right) / 3.0f;
  return plan.is_scanned ? 0.001f + 1.0f / (1.0f + between * between + beside * beside) : 1.0f;
}

// The normal equations of a plane through the sample.
typedef struct {
  float xx;
  float xy;
  float yy;
  float x_rise;
  float y_rise;
} SlopeFit;

// Leans towards no slope, where neighbours are few or in one line.
PORTABLE_FN SlopeFit empty_fit() {
  const SlopeFit fit = {0.04f, 0.0f, 0.04f, 0.0f, 0.0f};
  return fit;
}

// Each round listens less to the neighbours that miss the last round's plane.
PORTABLE_FN SlopeFit add_to_fit(SlopeFit fit, Neighbour other, Point slope, int round) {
  const float miss = other.rise - slope.x * other.x - slope.y * other.y;
  const float rigour = round == 0 ? 100.0f : (round == 1 ? 250.0f : 625.0f);
  const float penalty = 1.0f + miss * miss * rigour * other.strictness;
  const float weight = other.weight / (penalty * penalty);
  const SlopeFit more = {fit.xx + weight * other.x * other.x, fit.xy + weight * other.x * other.y,
                         fit.yy + weight * other.y * other.y, fit.x_rise + weight * other.x * other.rise,
                         fit.y_rise + weight * other.y * other.rise};
  return more;
}

PORTABLE_FN Point solve_fit(SlopeFit fit) {
  const float determinant = fit.xx * fit.yy - fit.xy * fit.xy;
  return make_point((fit.x_rise * fit.yy - fit.y_rise * fit.xy) / determinant,
                    (fit.y_rise * fit.xx - fit.x_rise * fit.xy) / determinant);
}

PORTABLE_END
