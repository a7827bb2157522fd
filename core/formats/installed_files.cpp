#include "core/formats/installed_files.h"

#include <filesystem>

#include "core/base/error.h"

namespace phaselens {

std::string installed_folder_with(const std::string& name, const std::string& needs) {
  const std::filesystem::path programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::filesystem::path installed = programs.parent_path() / "lib/phaselens";
  // In a build or an installation, or else in the GPU kit.
  for (const std::filesystem::path& folder : {installed, programs}) {
    if (std::filesystem::exists(folder / name)) return folder;
  }
  throw Error((installed / name).string() + ": it is missing, and " + needs +
              " needs it. Install PhaseLens whole.");
}

}  // namespace phaselens
