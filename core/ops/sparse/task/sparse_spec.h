#pragma once

#include "core/pipeline/settings.h"

namespace phaselens {

const StageSpec& sparse_spec();

}  // namespace phaselens
