#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>

namespace phaselens {

class PartFile;

// A file that appears whole or not at all: it is written as a draft, and gets its name from commit. "-" is
// standard output. Open it before long work, so that a bad path is found first. Failures throw Error.
class OutputFile {
 public:
  // A nameless draft leaves nothing behind after a kill, but not every library or file system can use one.
  enum class Draft : std::uint8_t { nameless, named };

  explicit OutputFile(std::string path, Draft draft = Draft::nameless);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  // For a file that is filled out of order. Not to be mixed with write.
  void write_at(std::size_t offset, std::string_view bytes);
  // Fails now if the disk has no room for that much.
  void require_room(std::size_t bytes) const;
  // For a library that opens the file itself.
  const std::string& working_path() const { return working_path_; }
  void commit();

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void open_draft(const std::string& folder, Draft draft);
  void flush();
  void write_all(int descriptor, std::string_view bytes) const;
  void copy_to_standard_output() const;

  std::string path_;
  std::string target_;  // empty for a device or pipe, which is written directly
  std::string working_path_;
  std::unique_ptr<PartFile> part_;
  std::string buffer_;
  int descriptor_ = -1;
};

void write_file(const std::string& path, std::string_view bytes);

// Creates the folder and its parents. Throws Error.
void make_folder(const std::string& path);

// Files that must not be replaced, under whatever name. Asking takes the same time however many there are.
class InputFiles {
 public:
  explicit InputFiles(std::span<const std::string> paths);

  // Throws Error if the output is one of them.
  void require_not_among(const std::string& output) const;

 private:
  std::set<std::pair<std::uint64_t, std::uint64_t>> devices_and_inodes_;
};

// Throws Error if an output would replace an input or another output. Empty paths are passed over.
void require_distinct(std::span<const std::string> outputs, std::span<const std::string> inputs);

}  // namespace phaselens
