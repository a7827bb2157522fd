#pragma once

#include "core/base/portable.h"

// TrackSample and TrackSeed, for code that devices run too.

PORTABLE_BEGIN

typedef struct {
  Point position;
  float confidence;
  int visible;
} Sample;

typedef struct {
  Point position;
  int first_step;
} Seed;

PORTABLE_END
