#pragma once

#include "core/base/portable.h"

// RGB levels as full-range BT.601, the same on the CPU and on a device. Weights are in 65536ths.

PORTABLE_BEGIN

enum { kYuvHalf = 1 << 15, kYuvNeutral = (128 << 16) + kYuvHalf };

PORTABLE_FN int y_of_rgb(int r, int g, int b) { return (19595 * r + 38470 * g + 7471 * b + kYuvHalf) >> 16; }

PORTABLE_FN int u_of_rgb(int r, int g, int b) {
  return clamp_int((kYuvHalf * b - 11059 * r - 21709 * g + kYuvNeutral) >> 16, 0, 255);
}

PORTABLE_FN int v_of_rgb(int r, int g, int b) {
  return clamp_int((kYuvHalf * r - 27439 * g - 5329 * b + kYuvNeutral) >> 16, 0, 255);
}

PORTABLE_END
