#pragma once

#include "core/ops/depth/compute/plane_rules.h"

// How the guided method spreads the samples' planes over the picture, and then refines the result.

PORTABLE_BEGIN

enum { kSumPlanes = 6, kSpreadRounds = 2 };

// Each is a weighted sum over samples. A mean of planes is a plane, so they can be smoothed as channels.
typedef struct {
  float weight;
  float slope_x;
  float slope_y;
  float at_origin;
  float inverse;
  float depth;
} PlaneSums;

// Surfaces curve, so a slope is believed only in part.
PORTABLE_FN PlaneSums sample_sums(DepthSample sample, Point slope, float trust, float spacing) {
  const float inverse = trust * sample.inverse;
  const float slope_x = 0.85f * slope.x * inverse / spacing;
  const float slope_y = 0.85f * slope.y * inverse / spacing;
  const PlaneSums sums = {trust,   slope_x,
                          slope_y, inverse - slope_x * sample.x - slope_y * sample.y,
                          inverse, trust / sample.inverse};
  return sums;
}

// Decides only where edges keep every sample out. It also stops sums from fading into denormals, which are
// slow on a CPU.
PORTABLE_FN PlaneSums fallback_sums(float inverse) {
  const float weight = 1e-14f;
  const PlaneSums sums = {weight, 1e-25f, 1e-25f, weight * inverse, weight * inverse, weight / inverse};
  return sums;
}

// The distance between samples around a pixel, which grows inside a hole.
PORTABLE_FN float local_spacing(float gap, DepthPlan plan) {
  return greater(plan.spacing, gap * (plan.is_dense ? 2.5f : 0.8f));
}

// 1 at a LiDAR's spacing. The sparser the samples, the more the picture has to say.
PORTABLE_FN float sparseness(float spacing) { return lesser(spacing, 25.0f) * 0.25f; }

// Small steps are mostly noise and texture. A scanner sits apart from the camera, so its edges are not quite
// the picture's.
PORTABLE_FN float edge_cost(float contrast, float spacing, DepthPlan plan) {
  const float strength =
      (plan.is_scanned ? 0.0045f : 0.009f) * plan.edge_weight * contrast * contrast / (contrast + 14.0f);
  return strength * sparseness(spacing) * sparseness(spacing);
}

PORTABLE_FN float distance_cost(float spacing) {
  return 1.0f / (0.17f * spacing * sqrt(greater(sparseness(spacing), 1.0f)));
}

// The share of the sums that passes between two adjacent pixels: about exp(-cost). Sums reach further down
// than across, as LiDAR lines need, and less far in the second round, which only removes the first's streaks.
PORTABLE_FN float link_strength(float distance, float edge, int round, int is_vertical) {
  const float cost = distance * (round == 0 ? 1.0f : 2.4f) * (is_vertical ? 0.85f : 1.18f) + edge;
  const float root = 1.0f + lesser(cost, 16.0f) * 0.0625f;
  const float fourth = root * root * (root * root);
  return 1.0f / (fourth * fourth * (fourth * fourth));
}

// What the planes that reached a pixel say together.
typedef struct {
  float depth;
  float spread;  // about the depths' variance over their squared mean
} MixedDepth;

PORTABLE_FN MixedDepth mixed_depth(const PlaneSums* sums, float x, float y) {
  const float share = 1.0f / sums->weight;
  const float mean = sums->inverse * share;
  const float plane = clamp_float((sums->slope_x * x + sums->slope_y * y + sums->at_origin) * share,
                                  0.77f * mean, 1.3f * mean);
  // Between two surfaces the spread turns the answer into the mean depth, which risks the least.
  const float spread = greater(mean * sums->depth * share - 1.0f, 0.0f);
  const MixedDepth mixed = {(1.0f + spread * (spread / (spread + 0.025f))) / plane, spread};
  return mixed;
}

// A pixel's own sample, if that is trusted.
PORTABLE_FN float anchor_of(float sample, float trust) { return trust > 0.5f ? sample : 0.0f; }

typedef struct {
  float depth;
  float doubt;    // from 0 on one surface to 1 between two
  float freedom;  // how far propagation may move it
  float confidence;
} DepthEstimate;

PORTABLE_FN DepthEstimate estimate_depth(MixedDepth mixed, float anchor, float gap, DepthPlan plan) {
  const float depth = mixed.depth;
  const float spread = mixed.spread;
  const float doubt = spread / (spread + 0.005f);
  // Nothing tells where a scan's edge lies between two samples, so there the mean of both sides risks the
  // least. The square spares slopes, which raise a little doubt too.
  const float looseness = plan.is_scanned ? 0.9f * doubt * doubt : 0.56f * doubt;
  const int is_held = (anchor > 0.0f) & ((plan.is_scanned == 0) | (fabs(anchor - depth) < 0.05f * depth));
  const DepthEstimate estimate = {is_held ? anchor : depth, doubt,
                                  is_held ? 0.0f : looseness * sparseness(local_spacing(gap, plan)),
                                  is_held ? 1.0f : nearness(gap, plan.spacing) * 0.015f / (spread + 0.015f)};
  return estimate;
}

// In propagation a pixel leans towards those of its eight neighbours that look like it and are sure.
PORTABLE_FN float affinity(unsigned own, unsigned other, float others_doubt) {
  const float contrast = color_contrast(own, other) * (1.0f / 32.0f);
  return (1.05f - others_doubt) / (1.0f + contrast * contrast);
}

PORTABLE_FN float propagated(float depth, float freedom, float weighted_depths, float weights) {
  return (depth + freedom * weighted_depths) / (1.0f + freedom * weights);
}

PORTABLE_END
