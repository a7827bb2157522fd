#pragma once

#include "core/ops/track/compute/robust/decisions.h"

// The robust tracker's decisions about things that bend and turn. On a rigid surface, a point whose templates
// stop fitting has been covered. On an animal its look has merely changed, and the local flow carries it on.

PORTABLE_BEGIN

PORTABLE_FN int is_deforming(Body body) { return body.deformation > 0.37f; }

// Until it has moved once, a point gets the benefit of the doubt.
PORTABLE_FN Body first_body(PointColor color) {
  const Body body = {color, make_point(0.0f, 0.0f), 0.6f, 0.0f, 0};
  return body;
}

// Where the local flow starts looking.
PORTABLE_FN Point flow_guess(Course course, Body body, Affine background) {
  return make_point(course.pose.x + background.x + 0.8f * body.velocity.x,
                    course.pose.y + background.y + 0.8f * body.velocity.y);
}

PORTABLE_FN int is_worth_flowing(Layout layout, Course course, Body body, Affine background,
                                 float first_cost) {
  const Point guess = flow_guess(course, body, background);
  return !is_convincing(first_cost) && (course.hidden_steps == 0 || is_deforming(body)) &&
         margin_of(layout, course.pose.x, course.pose.y) > 0.0f && margin_of(layout, guess.x, guess.y) > 0.0f;
}

// The forecast, had it known the local flow.
PORTABLE_FN Forecast flow_forecast(Course course, Forecast forecast, FlowMatch flow) {
  forecast.pose.x = flow.position.x;
  forecast.pose.y = flow.position.y;
  forecast.motion.x = flow.position.x - course.pose.x;
  forecast.motion.y = flow.position.y - course.pose.y;
  forecast.doubt = 3.0f;
  return forecast;
}

// What it adds to a candidate's cost, on a deforming thing, to lie away from the local flow.
PORTABLE_FN float cost_of_leaving(FlowMatch flow, Affine pose) {
  const float miss2 = squared(pose.x - flow.position.x) + squared(pose.y - flow.position.y);
  return 0.05f * smaller(log2(1.0f + miss2 / 9.0f), 3.0f);
}

// The cost of taking the local flow's word alone, on the candidates' scale. It is never a confident one.
PORTABLE_FN float cost_of_flow(Course course, FlowMatch flow) {
  return cost_limit(course) * (0.75f + 0.25f * flow.cost / (course.hidden_steps > 0 ? 0.7f : 0.9f));
}

// A thing counts as deforming when its templates fit badly while it moves fast against the background, or
// not as the support points foretold. Blur alone, or speed alone, does not make it so.
PORTABLE_FN float deformation_seen(float cost, float miss, Point velocity) {
  const float speed2 = squared(velocity.x) + squared(velocity.y);
  return smaller(cost, 1.0f) * (0.15f + 0.5f * miss / (miss + 1.0f) + 0.6f * speed2 / (speed2 + 25.0f));
}

// What a step tells of the body. `cost` is its best candidate's, and `seen` the colour where it ended.
PORTABLE_FN Body next_body(Body body, Course course, Course next, Affine foretold, Affine background,
                           float cost, PointColor seen) {
  const Point step = make_point(next.pose.x - course.pose.x, next.pose.y - course.pose.y);
  const int jumped_back = course.hidden_steps > 0 && cost < cost_limit(course);
  body.velocity =
      jumped_back ? make_point(0.0f, 0.0f) : make_point(step.x - background.x, step.y - background.y);
  body.cost = cost;
  if (next.hidden_steps > 0) return body;
  body.visible_steps = body.visible_steps < 10 ? body.visible_steps + 1 : 10;
  const float miss = length_of(step.x - foretold.x, step.y - foretold.y);
  body.deformation +=
      (deformation_seen(cost, miss, body.velocity) - body.deformation) / (float)body.visible_steps;
  body.color.luma += 0.03f * (seen.luma - body.color.luma);
  body.color.u += 0.03f * (seen.u - body.color.u);
  body.color.v += 0.03f * (seen.v - body.color.v);
  return body;
}

PORTABLE_END
