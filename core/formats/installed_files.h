#pragma once

#include <filesystem>
#include <string>

namespace phaselens {

// lib/phaselens, beside the folder of this program.
std::filesystem::path installed_folder();

// The folder of this program's own files that holds `name`. Throws Error, saying what `needs` it, if none
// does.
std::string installed_folder_with(const std::string& name, const std::string& needs);

}  // namespace phaselens
