#pragma once

#include "core/ops/track/compute/robust/deformation.h"

// How a match of a backbone's features is weighed against the robust tracker. Features know a limb through
// any change of look, but only to a part of a cell; so they leave alone what the templates hold.

PORTABLE_BEGIN

// NOLINTNEXTLINE(performance-enum-size): this is C too
enum { kVolumeThreads = 128, kQueriesAtOnce = 8, kFeatureZero = 128 };

// Cells that cover the picture. Rows are padded to whole lanes.
typedef struct {
  int columns;
  int rows;
  int stride;
  int channels;
} FeatureGrid;

PORTABLE_FN int cell_count(FeatureGrid grid) { return grid.stride * grid.rows; }

// From working pixels to cells, whose centres are whole numbers, and back.
PORTABLE_FN Point in_cells(Layout layout, FeatureGrid grid, Point place) {
  return make_point(place.x * (float)grid.columns / layout.width - 0.5f,
                    place.y * (float)grid.rows / layout.height - 0.5f);
}

PORTABLE_FN Point from_cells(Layout layout, FeatureGrid grid, Point cell) {
  return make_point((cell.x + 0.5f) * layout.width / (float)grid.columns,
                    (cell.y + 0.5f) * layout.height / (float)grid.rows);
}

// One of the four cells that are interpolated at a place.
typedef struct {
  int cell;
  float weight;
} Corner;

PORTABLE_FN Corner corner_of(FeatureGrid grid, Point place, int corner) {
  const float x = clamp_float(place.x, 0.0f, (float)(grid.columns - 1));
  const float y = clamp_float(place.y, 0.0f, (float)(grid.rows - 1));
  const int column = (int)x + corner % 2;
  const int row = (int)y + corner / 2;
  const Corner result = {
      clamp_int(row, 0, grid.rows - 1) * grid.stride + clamp_int(column, 0, grid.columns - 1),
      (1.0f - fabs(x - (float)column)) * (1.0f - fabs(y - (float)row))};
  return result;
}

PORTABLE_FN int wants_features(Course course, Body body) {
  return body.deformation > 0.15f && (course.hidden_steps > 0 || body.cost > 0.45f);
}

// The square of the distance, in cells, at which a match pays half of the most for being far.
PORTABLE_FN float reach2_of(Course course) {
  return squared(1.5f + 0.3f * smaller((float)course.hidden_steps, 10.0f));
}

typedef struct {
  Point position;  // in working pixels
  float distance;  // from the point, in cells
  float cosine;
  float gain;        // over the cosine where the point is
  float prominence;  // over the mean cosine
} FeatureMatch;

typedef struct {
  float pull;    // the share of the way to the match that the point goes
  int restarts;  // it was somewhere else, and its velocity is void
  int found;     // it was hidden, and is so no longer
} Verdict;

PORTABLE_FN Verdict verdict_on(Course course, Body body, FeatureMatch match) {
  const int is_far = match.distance > 1.5f;
  Verdict verdict = {0.0f, 0, 0};
  // A feature that looks like much of the picture, as a table top's does, says little about any one place.
  if (match.prominence < 0.56f) return verdict;
  if (course.hidden_steps > 0) {
    verdict.restarts = match.cosine > 0.55f;
    verdict.found = match.cosine > 0.6f && (is_deforming(body) || match.prominence > 0.68f);
    if (verdict.restarts) verdict.pull = is_far ? 1.0f : 0.3f;
  } else if (is_far && match.gain > 0.2f && match.cosine > 0.5f) {
    verdict.restarts = 1;
    verdict.pull = 1.0f;
  } else if (match.distance < 2.0f) {
    // The worse the templates fit, the more the features say.
    verdict.pull = 0.3f * clamp_float((body.cost - 0.5f) / 0.4f, 0.0f, 1.0f);
  }
  return verdict;
}

PORTABLE_FN Course fused_course(Course course, FeatureMatch match, Verdict verdict) {
  course.pose.x += verdict.pull * (match.position.x - course.pose.x);
  course.pose.y += verdict.pull * (match.position.y - course.pose.y);
  if (verdict.found) course.hidden_steps = 0;
  if (verdict.restarts) course.doubt = course.hidden_steps > 0 ? 8.0f : 0.0f;
  return course;
}

// A place that only the features vouch for is never a confident one.
PORTABLE_FN Sample fused_sample(Layout layout, Course course, Sample tracked, FeatureMatch match,
                                Verdict verdict) {
  Sample sample = sample_of(layout, course, 0.0f);
  if (sample.visible && (verdict.restarts || !tracked.visible)) {
    sample.confidence = clamp_float(match.cosine - 0.5f, 0.01f, 0.45f);
  } else if (sample.visible) {
    sample.confidence = tracked.confidence;
  }
  return sample;
}

PORTABLE_END
