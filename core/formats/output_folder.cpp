#include "core/formats/output_folder.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cstring>
#include <set>

#include "core/base/error.h"

namespace phaselens {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void fail(const fs::path& path, std::string_view cause) {
  throw Error(fmt::format("{}: cannot be written: {}. Choose another place.", path.string(), cause));
}

}  // namespace

OutputFolder::OutputFolder(const std::string& path, std::span<const std::string> inputs)
    : path_(path), inputs_(inputs) {
  std::error_code ignored;
  is_new_ = !fs::exists(path_, ignored);
  make_folder(path);
  part_ = PartFile::create(path_);
  if (!part_ || mkdir(working_path().c_str(), 0777) != 0) fail(path_, std::strerror(errno));
}

OutputFolder::~OutputFolder() {
  part_.reset();
  if (std::error_code ignored; is_new_) fs::remove(path_, ignored);
}

void OutputFolder::write(const std::string& name, std::string_view bytes) const {
  inputs_.require_not_among(path_ / name);
  write_file(part_->spare_path() / name, bytes);
}

void OutputFolder::commit() {
  const fs::path hidden = part_->spare_path();
  for (const fs::path& file : std::set<fs::path>(fs::recursive_directory_iterator(hidden), {})) {
    const fs::path target = path_ / file.lexically_relative(hidden);
    std::error_code failure;
    if (fs::is_directory(file)) {
      fs::create_directories(target, failure);
    } else {
      fs::rename(file, target, failure);
    }
    if (failure) fail(target, failure.message());
  }
  is_new_ = false;
}

}  // namespace phaselens
