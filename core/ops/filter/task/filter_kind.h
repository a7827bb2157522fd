#pragma once

#include "core/run/stage_kind.h"

namespace phaselens {

const StageKind& filter_kind();

}  // namespace phaselens
