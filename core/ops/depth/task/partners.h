#pragma once

#include <map>
#include <span>

#include "core/base/frame_source.h"

namespace phaselens {

struct Partner {
  std::string path;
  int item = 0;  // in a .npy stack
  bool is_in_stack = false;
};

// Which file goes with each frame of a clip. Pictures pair by name, and a video's frames by order or number.
class Partners {
 public:
  // `path` is a file, or a folder with files of these endings; `what` names them in messages. Throws Error.
  Partners(const std::string& path, std::span<const std::string_view> endings, std::string what,
           const ClipInfo& clip);

  // Throws Error, naming the frame, if it has none.
  Partner of(int frame) const;

  const std::vector<std::string>& files() const { return files_; }
  // The files that go with no frame.
  std::vector<std::string> left_over() const;

 private:
  std::vector<int> candidates(int frame) const;

  std::string path_;
  std::string what_;
  const ClipInfo& clip_;
  std::vector<std::string> files_;
  int stacked_ = 1;
  bool is_folder_ = false;
  std::multimap<std::string, int> by_name_;
  std::multimap<std::string, int> by_key_;
};

// The frame's own file, or the clip and the frame's number.
std::string describe_frame(const ClipInfo& clip, int frame);

}  // namespace phaselens
