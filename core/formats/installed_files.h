#pragma once

#include <string>

namespace phaselens {

// The folder of this program's own files that holds `name`. Throws Error, saying what `needs` it, if none
// does.
std::string installed_folder_with(const std::string& name, const std::string& needs);

}  // namespace phaselens
