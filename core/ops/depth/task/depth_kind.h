#pragma once

#include "core/run/stage_kind.h"

namespace phaselens {

const StageKind& depth_kind();

}  // namespace phaselens
