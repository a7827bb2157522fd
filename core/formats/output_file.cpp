#include "core/formats/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/file_names.h"
#include "core/formats/part_file.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBufferBytes = 1 << 16;
constexpr const char* kOwnDescriptors = "/proc/self/fd";

fs::path resolved(const std::string& path) {
  std::error_code ignored;
  const fs::path full = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  return full.empty() ? fs::path(path) : full;
}

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  if (a.empty() || b.empty() || fs::is_other(a, ignored)) return false;
  return fs::equivalent(a, b, ignored) || resolved(a) == resolved(b);
}

}  // namespace

OutputFile::OutputFile(std::string path, Draft draft) : path_(std::move(path)) {
  if (path_ == kStandardOutput) {
    // Gathered in a file first, since some formats are filled out of order.
    std::error_code ignored;
    target_ = path_;
    open_draft(fs::temp_directory_path(ignored), draft);
    if (descriptor_ < 0) fail("there is no folder for temporary files");
    return;
  }
  struct stat existing{};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (path_.ends_with('/') || (exists && S_ISDIR(existing.st_mode))) fail("it is a folder");
  if (exists && access(path_.c_str(), W_OK) != 0) fail(std::strerror(errno));

  if (exists && (!S_ISREG(existing.st_mode) || path_ == "/dev/stdout")) {
    working_path_ = path_;
    descriptor_ = path_ == "/dev/stdout" ? dup(STDOUT_FILENO) : open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    target_ = resolved(path_);
    open_draft(fs::path(target_).parent_path(), draft);
    if (descriptor_ >= 0 && exists) fchmod(descriptor_, existing.st_mode & 0777);
  }
  if (descriptor_ < 0) fail(errno == ENOENT ? "its folder does not exist" : std::strerror(errno));
}

void OutputFile::open_draft(const std::string& folder, Draft draft) {
  PartFile::remove_abandoned(folder);
  if (draft == Draft::nameless && access(kOwnDescriptors, F_OK) == 0)
    descriptor_ = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (descriptor_ >= 0) {
    working_path_ = fmt::format("{}/{}", kOwnDescriptors, descriptor_);
    return;
  }
  part_ = PartFile::create(folder);
  if (!part_) return;
  working_path_ = part_->path();
  descriptor_ = fcntl(part_->descriptor(), F_DUPFD_CLOEXEC, 0);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void OutputFile::write(std::string_view bytes) {
  buffer_ += bytes;
  if (buffer_.size() >= kBufferBytes) flush();
}

void OutputFile::write_at(std::size_t offset, std::string_view bytes) {
  if (lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) fail("it is not an ordinary file");
  write(bytes);
  flush();
}

void OutputFile::require_room(std::size_t bytes) const {
  std::error_code unknown;
  const std::uintmax_t room = fs::space(working_path_, unknown).available;
  if (target_.empty() || bytes <= room) return;
  fail(fmt::format("it needs {}, and the disk has {}", format_bytes(static_cast<double>(bytes)),
                   format_bytes(static_cast<double>(room))));
}

void OutputFile::write_all(int descriptor, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(std::strerror(errno));
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::flush() {
  write_all(descriptor_, buffer_);
  buffer_.clear();
}

void OutputFile::copy_to_standard_output() const {
  std::string piece(kBufferBytes, 0);
  for (off_t done = 0; const ssize_t count = pread(descriptor_, piece.data(), piece.size(), done);
       done += count) {
    if (count < 0) fail(std::strerror(errno));
    write_all(STDOUT_FILENO, std::string_view(piece).substr(0, count));
  }
}

void OutputFile::commit() {
  flush();
  if (path_ == kStandardOutput) {
    copy_to_standard_output();
    return;
  }
  if (!target_.empty() && !part_) {
    const auto link_as = [this](const fs::path& name) {
      return linkat(AT_FDCWD, working_path_.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
    };
    if (link_as(target_)) return;
    // A link cannot replace a file, so the draft gets a hidden name first.
    part_ = PartFile::create(fs::path(target_).parent_path());
    if (!part_ || !link_as(part_->spare_path())) fail(std::strerror(errno));
    working_path_ = part_->spare_path();
  }
  if (close(std::exchange(descriptor_, -1)) != 0) fail(std::strerror(errno));
  if (!target_.empty() && rename(working_path_.c_str(), target_.c_str()) != 0) fail(std::strerror(errno));
  part_.reset();
}

void OutputFile::fail(std::string_view cause) const {
  const std::string name = path_ == kStandardOutput ? "standard output" : without_part_folders(path_);
  throw Error(fmt::format("{}: cannot be written: {}. Choose another place.", name, cause));
}

void write_file(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void make_folder(const std::string& path) {
  if (path == kStandardOutput)
    throw Error("-: standard output cannot take a folder of files. Name a folder.");
  std::error_code failure;
  if (!fs::is_directory(path, failure)) require_ending_suits(path, FileFormat::folder);
  fs::create_directories(path, failure);
  if (failure) {
    throw Error(
        fmt::format("{}: the folder cannot be made: {}. Choose another place.", path, failure.message()));
  }
}

InputFiles::InputFiles(std::span<const std::string> paths) {
  for (const std::string& path : paths) {
    struct stat file{};
    if (stat(path.c_str(), &file) == 0 && (S_ISREG(file.st_mode) || S_ISDIR(file.st_mode)))
      devices_and_inodes_.emplace(file.st_dev, file.st_ino);
  }
}

void InputFiles::require_not_among(const std::string& output) const {
  struct stat file{};
  if (stat(output.c_str(), &file) == 0 && devices_and_inodes_.contains({file.st_dev, file.st_ino}))
    throw Error(fmt::format("{}: this is an input, and would be replaced. Choose another name.", output));
}

void require_distinct(std::span<const std::string> outputs, std::span<const std::string> inputs) {
  const InputFiles input_files(inputs);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    input_files.require_not_among(outputs[i]);
    for (const std::string& other : outputs.first(i)) {
      if (!is_same_file(outputs[i], other)) continue;
      throw Error(fmt::format("{}: named for two outputs. Give each its own file.", outputs[i]));
    }
  }
}

}  // namespace phaselens
