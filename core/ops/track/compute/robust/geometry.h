#pragma once

#include "core/base/portable.h"

// The robust tracker's scalar geometry. Lengths are in working pixels; see Layout.

PORTABLE_BEGIN

PORTABLE_FN float squared(float value) { return value * value; }

PORTABLE_FN float smaller(float a, float b) { return a < b ? a : b; }

PORTABLE_FN float larger(float a, float b) { return a > b ? a : b; }

PORTABLE_FN float length_of(float x, float y) { return sqrt(x * x + y * y); }

// Takes an offset (dx, dy) to (x + xx dx + xy dy, y + yx dx + yy dy). As a pose it places a template in the
// picture. As a motion it gives the displacement at an offset from the place where it was fitted.
typedef struct {
  float x;
  float y;
  float xx;
  float xy;
  float yx;
  float yy;
} Affine;

PORTABLE_FN Affine no_motion() {
  const Affine motion = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
  return motion;
}

PORTABLE_FN Affine upright_pose(float x, float y) {
  const Affine pose = {x, y, 1.0f, 0.0f, 0.0f, 1.0f};
  return pose;
}

// The same map, with offsets taken from (dx, dy) further on.
PORTABLE_FN Affine recentred(Affine map, float dx, float dy) {
  map.x += map.xx * dx + map.xy * dy;
  map.y += map.yx * dx + map.yy * dy;
  return map;
}

PORTABLE_FN Affine add_scaled(Affine a, Affine b, float factor) {
  const Affine sum = {a.x + factor * b.x,   a.y + factor * b.y,   a.xx + factor * b.xx,
                      a.xy + factor * b.xy, a.yx + factor * b.yx, a.yy + factor * b.yy};
  return sum;
}

PORTABLE_FN Affine blend(Affine from, Affine to, float share) {
  return add_scaled(from, add_scaled(to, from, -1.0f), share);
}

// A pose after a motion of the picture that was fitted at the pose's position.
PORTABLE_FN Affine moved_by(Affine pose, Affine motion) {
  const Affine change = {motion.x,
                         motion.y,
                         motion.xx * pose.xx + motion.xy * pose.yx,
                         motion.xx * pose.xy + motion.xy * pose.yy,
                         motion.yx * pose.xx + motion.yy * pose.yx,
                         motion.yx * pose.xy + motion.yy * pose.yy};
  return add_scaled(pose, change, 1.0f);
}

// A pose after a motion of its template.
PORTABLE_FN Affine nudged_by(Affine pose, Affine motion) {
  const Affine change = {
      pose.xx * motion.x + pose.xy * motion.y,   pose.yx * motion.x + pose.yy * motion.y,
      pose.xx * motion.xx + pose.xy * motion.yx, pose.xx * motion.xy + pose.xy * motion.yy,
      pose.yx * motion.xx + pose.yy * motion.yx, pose.yx * motion.xy + pose.yy * motion.yy};
  return add_scaled(pose, change, 1.0f);
}

PORTABLE_FN float area_of(Affine pose) { return pose.xx * pose.yy - pose.xy * pose.yx; }

// Whether a surface could look like this: not mirrored, nor scaled or stretched more than about fivefold.
// False for NaN.
PORTABLE_FN int has_plausible_shape(Affine pose) {
  const float area = area_of(pose);
  const float stretch = squared(pose.xx) + squared(pose.xy) + squared(pose.yx) + squared(pose.yy);
  return area > 0.04f && area < 25.0f && stretch < 6.0f * area;
}

PORTABLE_END
