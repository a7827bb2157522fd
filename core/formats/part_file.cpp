#include "core/formats/part_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <atomic>
#include <mutex>
#include <set>
#include <utility>

namespace phaselens {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = ".phaselens-";
constexpr std::string_view kFileEnding = ".part";
constexpr std::string_view kSpareEnding = ".parts";

bool is_still_named(int descriptor, const fs::path& path) {
  struct stat held{};
  struct stat named{};
  return fstat(descriptor, &held) == 0 && stat(path.c_str(), &named) == 0 && held.st_ino == named.st_ino;
}

}  // namespace

std::unique_ptr<PartFile> PartFile::open_locked(const fs::path& path, int flags) {
  for (;;) {
    const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | flags, 0666);
    if (descriptor < 0) return nullptr;
    // Only the first byte, which SQLite never locks.
    const struct flock first_byte{F_WRLCK, SEEK_SET, 0, 1, 0};
    const bool is_locked = fcntl(descriptor, F_OFD_SETLK, &first_byte) == 0;
    // On a file system without locks a writer goes on, but nobody can tell that a file was abandoned.
    const bool is_taken = !is_locked && (errno == EAGAIN || errno == EACCES || (flags & O_CREAT) == 0);
    if (!is_taken && is_still_named(descriptor, path))
      return std::unique_ptr<PartFile>(new PartFile(path, descriptor));
    close(descriptor);
    errno = EAGAIN;
    if (is_taken) return nullptr;
  }
}

std::unique_ptr<PartFile> PartFile::create(const fs::path& folder) {
  static std::atomic<int> serial = 0;
  remove_abandoned(folder);
  for (;;) {
    const std::string name = fmt::format("{}{}-{}{}", kPrefix, getpid(), serial++, kFileEnding);
    auto part = open_locked(folder / name, O_CREAT | O_EXCL);
    if (part || (errno != EEXIST && errno != EAGAIN)) return part;
  }
}

std::unique_ptr<PartFile> PartFile::claim(const fs::path& file) {
  // A checksum, since the name itself may be as long as a name can be.
  const std::string name = file.filename();
  const uLong checksum = crc32_z(0, reinterpret_cast<const Bytef*>(name.data()), name.size());
  return open_locked(file.parent_path() / fmt::format("{}{:08x}{}", kPrefix, checksum, kFileEnding), O_CREAT);
}

PartFile::~PartFile() {
  std::error_code ignored;
  fs::remove_all(spare_path(), ignored);
  fs::remove(path_, ignored);
  close(descriptor_);
}

fs::path PartFile::spare_path() const { return fs::path(path_).replace_extension(kSpareEnding); }

void PartFile::remove_abandoned(const fs::path& folder) {
  static std::mutex mutex;
  static std::set<fs::path> seen;
  if (const std::scoped_lock lock(mutex); !seen.insert(folder).second) return;
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored)) {
    const std::string name = entry->path().filename();
    if (name.starts_with(kPrefix) && name.ends_with(kFileEnding)) open_locked(entry->path(), 0).reset();
  }
}

std::string without_part_folders(const std::string& path) {
  fs::path shown;
  for (const fs::path& name : fs::path(path)) {
    if (!name.native().starts_with(kPrefix) || !name.native().ends_with(kSpareEnding)) shown /= name;
  }
  return shown;
}

}  // namespace phaselens
