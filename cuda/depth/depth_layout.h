#pragma once

#include "core/base/portable.h"

// How the depth kernels share out their work.

PORTABLE_BEGIN

enum {
  kDepthThreads = 256,
  kDepthTileWidth = 64,
  kDepthTileHeight = 16,
  // Levels of the pyramid up to this area are not worth a launch each.
  kSmallLevelArea = 4096,
};

PORTABLE_END
