#pragma once

#include "core/media/clip.h"
#include "core/media/depth_file.h"
#include "core/media/frame_names.h"

namespace phaselens {

struct Partner {
  std::string path;
  int item = 0;  // in a stack or a video
  bool is_in_stack = false;
  // From its picture, where they were paired by time.
  std::optional<double> seconds_apart = {};
};

// Which file goes with each frame of a clip. Pictures pair by name or time, and a video's frames by order or
// number.
class Partners {
 public:
  enum class Role : std::uint8_t { depth, truth, calibration };

  // `path` is a file or a folder. Throws Error.
  Partners(const std::string& path, Role role, const Clip& clip);

  // Throws Error, naming the frame, if it has none.
  Partner of(int frame) const;
  // Not for a scan.
  DepthMap read(const Partner& file, double scale) const;

  const std::vector<std::string>& files() const { return files_; }
  // The files that go with no frame.
  std::vector<std::string> left_over() const;

 private:
  std::vector<std::string> list_files() const;
  FrameNames::Match candidates(int frame) const;
  Partner in_stack(int frame) const;
  std::string_view what() const;

  std::string path_;
  Role role_;
  const Clip& source_;
  const ClipInfo& clip_;
  bool is_folder_;
  std::vector<std::string> files_;
  FrameNames names_;
  std::optional<DepthStack> stack_;  // kept open, unless there is a file for each frame
  bool is_paired_by_time_ = false;
};

// The frame's own file, or the clip and the frame's number.
std::string describe_frame(const ClipInfo& clip, int frame);

}  // namespace phaselens
