#pragma once

#include "core/run/stage_kind.h"

namespace phaselens {

const StageKind& preprocess_kind();

}  // namespace phaselens
