#pragma once

#include <filesystem>

namespace phaselens {

// ~/.cache/phaselens, or the same under XDG_CACHE_HOME. It may not exist yet. Empty if there is no home.
std::filesystem::path cache_folder();

}  // namespace phaselens
