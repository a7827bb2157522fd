#pragma once

#include <optional>

#include "core/profile/run_description.h"

namespace phaselens {

std::string description_to_json(const RunDescription& description);

// Nothing if the text is no such description.
std::optional<RunDescription> description_from_json(std::string_view text);

}  // namespace phaselens
