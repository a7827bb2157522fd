#pragma once

#include <optional>

#include "core/formats/output_file.h"
#include "core/formats/part_file.h"

namespace phaselens {

// The name that a recording is written under. It has one writer at a time, and what it held before is kept
// as NAME.earlier until a recording has been finished there.
class RecordingPlace {
 public:
  // Throws Error if it cannot be written, or has a writer already.
  explicit RecordingPlace(const std::string& path);

  // With links followed.
  const std::string& path() const { return path_; }
  // An empty file to begin the recording in.
  const std::string& draft_path() const { return draft_->working_path(); }
  bool is_published() const { return !draft_; }
  // Gives the draft the name. No database may have it open.
  void publish();

  // Whether publishing moved a file aside. One that an unfinished recording had moved stays where it is.
  bool has_set_aside() const { return has_set_aside_; }
  void put_back();

 private:
  std::string path_;
  std::unique_ptr<PartFile> lock_;
  std::optional<OutputFile> draft_;
  bool has_set_aside_ = false;
};

// Where the file that the recording replaced is, if it is still kept. Otherwise empty.
std::string earlier_file(const std::string& recording);
// A sentence that tells the user where it is.
std::string describe_earlier_file(const std::string& recording);
void remove_earlier_file(const std::string& recording);
// With its journal and its earlier file.
void remove_recording(const std::string& path);
void move_recording(const std::string& from, const std::string& to);

}  // namespace phaselens
