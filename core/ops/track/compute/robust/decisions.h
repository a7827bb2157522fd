#pragma once

#include "core/ops/track/compute/robust/state.h"

// The robust tracker's decisions: where to look for a point, what to believe, and what to remember.

PORTABLE_BEGIN

// The point's pose after a motion, which only shifts it if the shape would become absurd.
PORTABLE_FN Affine carried_pose(Course course, Affine motion) {
  const Affine shift = {motion.x, motion.y, 0.0f, 0.0f, 0.0f, 0.0f};
  return moved_by(course.pose, has_plausible_shape(moved_by(course.pose, motion)) ? motion : shift);
}

PORTABLE_FN Forecast forecast_of(Course course, Affine motion) {
  const Forecast forecast = {motion, carried_pose(course, motion),
                             1.5f + course.doubt + 0.1f * length_of(motion.x, motion.y)};
  return forecast;
}

PORTABLE_FN Candidate untested(Affine pose, Affine motion) {
  const Candidate candidate = {pose, motion, 1e9f};
  return candidate;
}

// A candidate must cost less than this to count as the point.
PORTABLE_FN float cost_limit(Course course) { return course.hidden_steps > 0 ? 0.74f : 0.8f; }

// Below this, the first attempt is believed and no other is made.
PORTABLE_FN int is_convincing(float cost) { return cost < 0.5f; }

PORTABLE_FN int is_worth_trying(int attempt, Layout layout, Course course, Forecast forecast,
                                float first_cost) {
  const float outside = -margin_of(layout, forecast.pose.x, forecast.pose.y);
  const int within_reach = outside < smaller(3.0f * forecast.doubt, 100.0f);
  if (attempt == kOwnMotion) return outside < 2.0f;
  if (is_convincing(first_cost)) return 0;
  if (attempt == kRivalMotion) return outside < 2.0f && course.hidden_steps == 0;
  if (attempt == kNearSearch) return within_reach;
  // A point far outside is probably still there, so it is looked for less often.
  return course.hidden_steps >= 2 && (within_reach || course.hidden_steps % 3 == 0);
}

// One coordinate of a roaming search's centre: `share` of the way across the part of the picture in range.
PORTABLE_FN float roaming_coordinate(float expected, float range, float side, float share) {
  const float border = smaller(60.0f, 0.5f * side);
  const float centre = clamp_float(expected, border, side - border);
  const float low = larger(centre - range, border);
  return low + (smaller(centre + range, side - border) - low) * share;
}

// Roaming alternates between the recent template as carried along and the query's as first seen.
PORTABLE_FN int roaming_template(Course course) {
  return course.hidden_steps % 2 == 0 ? kQueryTemplate : kRecentTemplate;
}

// Where a hidden point is looked for on this step. The places fill, evenly, an area that grows with doubt.
PORTABLE_FN Affine roaming_pose(Layout layout, Course course, Forecast forecast) {
  // The R2 low-discrepancy sequence, in integers so that every device visits the same places.
  const int step = course.hidden_steps % 4096;
  const float across = (float)(step * 3091 % 4096) / 4096.0f;
  const float down = (float)(step * 2335 % 4096) / 4096.0f;
  Affine pose = roaming_template(course) == kQueryTemplate ? upright_pose(0.0f, 0.0f) : forecast.pose;
  pose.x = roaming_coordinate(forecast.pose.x, 3.0f * forecast.doubt, layout.width, across);
  pose.y = roaming_coordinate(forecast.pose.y, 3.0f * forecast.doubt, layout.height, down);
  return pose;
}

// How unlike a template the picture is. Both run from 0 to about 1.
typedef struct {
  float structure;  // of gradients, over all scales; a flat patch, which proves nothing, gives a half
  float centre;     // of brightness and colour, right at the point
} Mismatch;

// The case against a candidate: how it looks, how far it is from the forecast, and how it was come by.
PORTABLE_FN float cost_of(int attempt, Course course, Forecast forecast, Affine pose, Mismatch query,
                          Mismatch recent) {
  // The query always has a say, or the recent template would slowly take an occluder for the point.
  const float structure = 0.5f * query.structure + 0.5f * smaller(query.structure, recent.structure);
  const float centre = 0.25f * query.centre + 0.75f * smaller(query.centre, recent.centre);
  // Until a point has moved once, nothing says which surface it lies on.
  const int unforeseeable = (attempt == kRivalMotion || attempt == kLocalFlow) && !course.has_motion;
  const float miss =
      unforeseeable ? 0.0f : length_of(pose.x - forecast.pose.x, pose.y - forecast.pose.y) / forecast.doubt;
  return structure + (course.hidden_steps > 0 ? 0.4f : 0.5f) * centre +
         0.1f * smaller(log2(1.0f + miss * miss), 5.0f) +
         0.02f * log2(1.0f + smaller((float)course.hidden_steps, 64.0f)) +
         (attempt == kOwnMotion ? 0.0f : 0.05f);
}

PORTABLE_FN Course first_course(Point place) {
  const Course course = {upright_pose(place.x, place.y), no_motion(), place, 0.0f, 0, 0};
  return course;
}

// `best` is the forecast itself if the point was not found.
PORTABLE_FN Course next_course(Layout layout, Course course, Forecast forecast, Candidate best) {
  const int found = best.cost < cost_limit(course);
  Course next = {best.pose, best.motion, make_point(course.pose.x, course.pose.y), 0.0f, 1, 0};
  if (!found) {
    next.hidden_steps = course.hidden_steps + 1;
    next.doubt = smaller(course.doubt + 1.0f + 0.1f * length_of(best.motion.x, best.motion.y), 300.0f);
  } else if (course.hidden_steps == 0) {
    next.motion.x += 0.7f * (best.pose.x - course.pose.x - best.motion.x);
    next.motion.y += 0.7f * (best.pose.y - course.pose.y - best.motion.y);
  } else {
    // Found elsewhere, it was not moving as supposed.
    next.has_motion = length_of(best.pose.x - forecast.pose.x, best.pose.y - forecast.pose.y) < 3.0f;
  }
  // Motion that is extrapolated far beyond the picture feeds on itself.
  const float reach = 2.0f * larger(layout.width, layout.height);
  next.pose.x = clamp_float(next.pose.x, -reach, layout.width + reach);
  next.pose.y = clamp_float(next.pose.y, -reach, layout.height + reach);
  return next;
}

// Confidence falls to 0 as the cost reaches its limit, and is 0 while hidden.
PORTABLE_FN Sample sample_of(Layout layout, Course course, float cost_to_limit) {
  const int visible = course.hidden_steps == 0 && margin_of(layout, course.pose.x, course.pose.y) >= 0.0f;
  const Sample sample = {make_point(course.pose.x / layout.per_pixel, course.pose.y / layout.per_pixel),
                         visible ? 1.0f - squared(cost_to_limit) : 0.0f, visible};
  return sample;
}

PORTABLE_END
