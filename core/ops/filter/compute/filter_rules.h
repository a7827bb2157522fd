#pragma once

#include "core/ops/preprocess/compute/preprocess_rules.h"

// What the CPU code and the kernels both need to know about pixels and the direct bilateral filter.

PORTABLE_BEGIN

enum { kFilterThreads = 256, kFilterTileWidth = 32, kFilterTileHeight = 8 };

enum { kPackedBytes, kFloatPlanes, kYuvPlanes };

enum { kYuvBits = 13 };

// A ColorRule in fixed point.
typedef struct {
  int black;
  int luma_gain;
  int r_from_v;
  int g_from_u;
  int g_from_v;
  int b_from_u;
  int rounding;
} YuvRule;

typedef struct {
  int width;
  int height;
  int channels;
  int format;
  // For kYuvPlanes only.
  int shift_x;
  int shift_y;
  YuvRule yuv;
} RasterLayout;

PORTABLE_FN int yuv_term(YuvRule rule, int value, int gain) {
  return (value * gain + rule.rounding) >> kYuvBits;
}

// Each term is a whole number, as in FFmpeg, so that the picture filtered is the picture shown.
PORTABLE_FN Color yuv_to_levels(YuvRule rule, int y, int u, int v) {
  const int grey = yuv_term(rule, y - rule.black, rule.luma_gain);
  const int red = grey + yuv_term(rule, v - 128, rule.r_from_v);
  const int green = grey + yuv_term(rule, u - 128, rule.g_from_u) + yuv_term(rule, v - 128, rule.g_from_v);
  const int blue = grey + yuv_term(rule, u - 128, rule.b_from_u);
  const Color color = {(float)clamp_int(red, 0, 255), (float)clamp_int(green, 0, 255),
                       (float)clamp_int(blue, 0, 255)};
  return color;
}

PORTABLE_FN unsigned char nearest_level(float value) {
  return (unsigned char)clamp_float(value + 0.5f, 0.0f, 255.0f);
}

// A neighbour's weight is 2^(space_gain * distance^2 + color_gain * summed absolute difference^2).
typedef struct {
  int radius;
  float space_gain;
  float color_gain;
} BilateralPlan;

// How far the round window reaches to either side, `dy` rows from its middle.
PORTABLE_FN int half_chord(int radius, int dy) {
  return (int)sqrt((float)(radius * radius - dy * dy) + 0.5f);
}

// Mirrors about the edge pixels, as often as it takes: OpenCV's BORDER_REFLECT_101.
PORTABLE_FN int reflect_index(int index, int size) {
  if (index >= 0 && index < size) return index;
  const int period = size > 1 ? 2 * size - 2 : 1;
  const int folded = (index % period + period) % period;
  return folded < size ? folded : period - folded;
}

PORTABLE_END
