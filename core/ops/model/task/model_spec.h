#pragma once

#include "core/pipeline/settings.h"

namespace phaselens {

const StageSpec& model_spec();

}  // namespace phaselens
