#include "core/formats/output_folder.h"

#include <fmt/core.h>
#include <unistd.h>

#include <vector>

#include "core/base/error.h"
#include "core/formats/output_file.h"

namespace phaselens {

namespace fs = std::filesystem;

OutputFolder::OutputFolder(const std::string& path)
    : path_(path), hidden_(path_ / fmt::format(".phaselens-{}.part", getpid())) {
  std::error_code ignored;
  is_new_ = !fs::exists(path_, ignored);
  make_folder(path);
  std::error_code failure;
  fs::create_directory(hidden_, failure);
  if (failure)
    throw Error(fmt::format("{}: cannot be written: {}. Choose another place.", path, failure.message()));
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  fs::remove_all(hidden_, ignored);
  if (is_new_) fs::remove(path_, ignored);
}

void OutputFolder::write(const std::string& name, std::string_view bytes) const {
  write_file(hidden_ / name, bytes);
}

void OutputFolder::commit() {
  const std::vector<fs::path> files(fs::directory_iterator(hidden_), {});
  for (const fs::path& file : files) {
    std::error_code failure;
    fs::rename(file, path_ / file.filename(), failure);
    if (!failure) continue;
    throw Error(fmt::format("{}: cannot be written: {}. Choose another place.",
                            (path_ / file.filename()).string(), failure.message()));
  }
  is_new_ = false;
}

}  // namespace phaselens
