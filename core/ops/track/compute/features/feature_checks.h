#pragma once

#include "core/selftest/checklist.h"

namespace phaselens {

// After the first frame the pictures are blank, and only features with a known motion tell where points are.
Outcome check_feature_matching(Subject& device, int points, int frames);

}  // namespace phaselens
