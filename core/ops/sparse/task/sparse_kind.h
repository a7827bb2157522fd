#pragma once

#include "core/run/stage_kind.h"

namespace phaselens {

const StageKind& sparse_kind();

}  // namespace phaselens
