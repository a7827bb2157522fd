#pragma once

#include <string>
#include <string_view>

namespace phaselens {

// Writes control characters as \x1b and the like, so that a name cannot command the terminal. Lines and tabs
// stay.
std::string without_controls(std::string_view text);

}  // namespace phaselens
