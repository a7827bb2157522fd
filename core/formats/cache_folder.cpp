#include "core/formats/cache_folder.h"

#include <cstdlib>

namespace phaselens {

std::filesystem::path cache_folder() {
  for (const auto& [variable, below] :
       {std::pair{"XDG_CACHE_HOME", "phaselens"}, {"HOME", ".cache/phaselens"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder != 0) return std::filesystem::path(folder) / below;
  }
  return {};
}

}  // namespace phaselens
