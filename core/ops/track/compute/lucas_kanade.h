#pragma once

#include "core/ops/track/compute/lk_rules.h"
#include "core/ops/track/compute/pyramid.h"

namespace phaselens {

// Finds in `to` what surrounds `start` in `from`, coarse to fine, beginning at `guess`.
portable::LkMatch lk_follow(const Pyramid& from, const Pyramid& to, portable::Point start,
                            portable::Point guess, portable::LkLevels levels = portable::lk_all_levels());

}  // namespace phaselens
