#pragma once

#include "core/base/portable.h"

// What the CPU code and the kernels both need to know about resizing, cropping and normalising.

PORTABLE_BEGIN

enum { kPreprocessThreads = 128 };

typedef struct {
  float r;
  float g;
  float b;
} Color;

// From 8-bit YUV to RGB in 0..255.
typedef struct {
  float black;
  float luma_gain;
  float r_from_v;
  float g_from_u;
  float g_from_v;
  float b_from_u;
} ColorRule;

typedef struct {
  int source_width;
  int source_height;
  int resized_width;
  int resized_height;
  int crops;
  int crop_width;
  int crop_height;
  // In the resized picture: the first crop, and the distance from it to the middle one of three.
  int left;
  int top;
  int step_x;
  int step_y;
  int channels_last;
  // A value is normalised as value * gain + bias.
  Color gain;
  Color bias;
} PreprocessPlan;

// Three crops come in the order first, last, middle.
PORTABLE_FN int crop_left(PreprocessPlan plan, int crop) { return plan.left + (3 - crop) % 3 * plan.step_x; }
PORTABLE_FN int crop_top(PreprocessPlan plan, int crop) { return plan.top + (3 - crop) % 3 * plan.step_y; }

// The size of the part of the resized picture that the crops span, from (left, top).
PORTABLE_FN int spanned_width(PreprocessPlan plan) { return plan.crop_width + 2 * plan.step_x; }
PORTABLE_FN int spanned_height(PreprocessPlan plan) { return plan.crop_height + 2 * plan.step_y; }

PORTABLE_FN int tensor_index(PreprocessPlan plan, int crop, int channel, int x, int y) {
  return plan.channels_last ? ((crop * plan.crop_height + y) * plan.crop_width + x) * 3 + channel
                            : ((crop * 3 + channel) * plan.crop_height + y) * plan.crop_width + x;
}

// The two source pixels that a resized pixel lies between, as OpenCV's INTER_LINEAR places it.
typedef struct {
  int near;
  int far;
  float weight;  // of the far one
} Tap;

PORTABLE_FN Tap linear_tap(int resized_index, int resized_side, int source_side) {
  const float scale = (float)source_side / (float)resized_side;
  const float position =
      clamp_float(((float)resized_index + 0.5f) * scale - 0.5f, 0.0f, (float)(source_side - 1));
  const int near = (int)position;
  const Tap tap = {near, clamp_int(near + 1, 0, source_side - 1), position - (float)near};
  return tap;
}

// The same place in a subsampled plane, whose samples each stand for a whole block of pixels.
PORTABLE_FN Tap subsampled_tap(Tap tap, int shift) {
  const int near = tap.near >> shift;
  const int far = tap.far >> shift;
  const Tap coarse = {near, far, near == far ? 0.0f : tap.weight};
  return coarse;
}

PORTABLE_FN Color yuv_to_color(ColorRule rule, float y, float u, float v) {
  const float grey = (y - rule.black) * rule.luma_gain;
  const Color color = {
      clamp_float(grey + rule.r_from_v * (v - 128.0f), 0.0f, 255.0f),
      clamp_float(grey + rule.g_from_u * (u - 128.0f) + rule.g_from_v * (v - 128.0f), 0.0f, 255.0f),
      clamp_float(grey + rule.b_from_u * (u - 128.0f), 0.0f, 255.0f)};
  return color;
}

PORTABLE_END
