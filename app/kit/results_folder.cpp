#include "app/kit/results_folder.h"

#include <fstream>
#include <set>

#include "core/base/error.h"
#include "core/formats/output_file.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

constexpr const char* kList = ".phaselens-gpu-kit";

void require_absent(const fs::path& file) {
  if (fs::exists(fs::symlink_status(file)))
    throw Error(file.string() + ": it is in the way, and no earlier check wrote it. Choose another folder.");
}

}  // namespace

ResultsFolder::ResultsFolder(const std::string& path, const std::vector<std::string>& names) : path_(path) {
  make_folder(path);
  std::set<fs::path> earlier;
  std::ifstream list(path_ / kList);
  for (std::string name; std::getline(list, name);) earlier.insert(fs::path(name).filename());
  for (const std::string& name : names) {
    if (!earlier.contains(name)) require_absent(path_ / name);
  }
  for (const fs::path& name : earlier) {
    if (fs::is_regular_file(path_ / name)) fs::remove(path_ / name);
  }
  write_file(path_ / kList, "");
}

std::string ResultsFolder::claim(const std::string& name) const {
  require_absent(path_ / name);
  if (!(std::ofstream(path_ / kList, std::ios::app) << name << '\n' << std::flush))
    throw Error(path() + ": cannot be written. Choose another folder.");
  return path_ / name;
}

}  // namespace phaselens
