// All of the robust tracker's team code (see team-inl.h). Each file builds on those before it.

// clang-format off
#include "core/ops/track/compute/robust/common-inl.h"
#include "core/ops/track/compute/robust/fit-inl.h"
#include "core/ops/track/compute/robust/supports-inl.h"
#include "core/ops/track/compute/robust/motion-inl.h"
#include "core/ops/track/compute/robust/patches-inl.h"
#include "core/ops/track/compute/robust/align-inl.h"
#include "core/ops/track/compute/robust/search-inl.h"
#include "core/ops/track/compute/robust/flow-inl.h"
#include "core/ops/track/compute/robust/follow-inl.h"
// clang-format on
