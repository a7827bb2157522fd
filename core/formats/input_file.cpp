#include "core/formats/input_file.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>

#include "core/base/error.h"

namespace phaselens {
namespace {

constexpr std::size_t kLargestFile = std::size_t{1} << 30;

struct stat examine(const std::string& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0 || access(path.c_str(), R_OK) != 0) {
    throw Error(errno == ENOENT ? fmt::format("{}: no such file. Check the name.", path)
                                : fmt::format("{}: cannot be read: {}.", path, std::strerror(errno)));
  }
  if (S_ISDIR(facts.st_mode)) throw Error(fmt::format("{}: this is a folder. Choose a file.", path));
  return facts;
}

[[noreturn]] void refuse_as_empty(const std::string& path) {
  throw Error(fmt::format("{}: the file is empty. Check that it was saved or copied whole.", path));
}

void require_within_limit(const std::string& path, std::size_t bytes) {
  if (bytes > kLargestFile) throw Error(fmt::format("{}: larger than 1 GiB. Split it.", path));
}

}  // namespace

void require_readable_file(const std::string& path) {
  const struct stat facts = examine(path);
  if (!S_ISREG(facts.st_mode)) {
    throw Error(fmt::format("{}: not an ordinary file. Save what it gives to a file first.", path));
  }
  if (facts.st_size == 0) refuse_as_empty(path);
}

std::string read_whole_file(const std::string& path) {
  require_within_limit(path, examine(path).st_size);
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::array<char, 1 << 16> piece{};
  while (file.read(piece.data(), piece.size()) || file.gcount() > 0) {
    bytes.append(piece.data(), file.gcount());
    // A pipe does not tell its size.
    require_within_limit(path, bytes.size());
  }
  if (bytes.empty()) refuse_as_empty(path);
  return bytes;
}

}  // namespace phaselens
