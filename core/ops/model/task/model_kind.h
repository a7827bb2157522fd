#pragma once

#include "core/run/stage_kind.h"

namespace phaselens {

const StageKind& model_kind();

}  // namespace phaselens
