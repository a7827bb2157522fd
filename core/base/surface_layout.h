#pragma once

#include "core/base/portable.h"

PORTABLE_BEGIN

enum { kSurfaceThreads = 128 };

// How a hardware decoder lays a picture out: a luma plane, and a half-size plane of U, V pairs.
typedef struct {
  int pitch;  // of both planes, in bytes
  int sample_bytes;
  // What makes it upright: first transposing, then mirroring.
  int transpose;
  int flip_x;
  int flip_y;
} SurfaceLayout;

PORTABLE_END
