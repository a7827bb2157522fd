#pragma once

#include <filesystem>
#include <memory>

namespace phaselens {

// A hidden file that is locked while its owner lives, and removed at its end. One that a kill has left is
// no longer locked, so the next program to write in that folder can tell, and removes it.
class PartFile {
 public:
  // A new one in the folder. Null if it cannot be made, and then errno says why.
  static std::unique_ptr<PartFile> create(const std::filesystem::path& folder);
  // The one that stands for `file`, which only one can hold at a time. Null with EAGAIN if another does.
  static std::unique_ptr<PartFile> claim(const std::filesystem::path& file);

  ~PartFile();
  PartFile(const PartFile&) = delete;
  PartFile& operator=(const PartFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  // A free hidden name beside it, for a file or folder that goes when this file does.
  std::filesystem::path spare_path() const;
  int descriptor() const { return descriptor_; }

  // Looks through a folder only the first time, so that writing many files stays linear.
  static void remove_abandoned(const std::filesystem::path& folder);

 private:
  PartFile(std::filesystem::path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  static std::unique_ptr<PartFile> open_locked(const std::filesystem::path& path, int flags);

  std::filesystem::path path_;
  int descriptor_;
};

// Where a file under a part file's spare name is bound for, to name it in messages.
std::string without_part_folders(const std::string& path);

}  // namespace phaselens
