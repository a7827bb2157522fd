#include "core/formats/installed_files.h"

#include "core/base/error.h"

namespace phaselens {
namespace {

std::filesystem::path program_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

}  // namespace

std::filesystem::path installed_folder() { return program_folder().parent_path() / "lib/phaselens"; }

std::string installed_folder_with(const std::string& name, const std::string& needs) {
  // In a build or an installation, or else in the GPU kit.
  for (const std::filesystem::path& folder : {installed_folder(), program_folder()}) {
    if (std::filesystem::exists(folder / name)) return folder;
  }
  throw Error((installed_folder() / name).string() + ": it is missing, and " + needs +
              " needs it. Install PhaseLens whole.");
}

}  // namespace phaselens
