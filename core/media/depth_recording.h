#pragma once

#include <optional>
#include <string>
#include <vector>

namespace phaselens {

// Depth, and what was found to go with it. Each path is a file or a folder, or empty for none.
struct DepthRecording {
  // What to open as the clip. Without pictures, that is the depth itself.
  std::string input;
  std::string depth;
  std::string truth = {};
  std::string calibration = {};
  bool has_pictures = true;
  // The likeliest units to the metre; 0 for floats and scans.
  double scale = 0;
};

// Takes a recording's folder, a depth file, a scan, a picture that has depth beside it, or a video with a
// depth track. Nothing for anything else. If the user has said that it is depth, that is believed, and a
// failure to read it throws Error.
std::optional<DepthRecording> find_depth_recording(const std::string& path, bool is_said_to_be_depth = false);

// "depth velodyne_raw, truth groundtruth_depth; 256 units to the metre, by the look of it".
std::string describe_partners(const DepthRecording& recording);

}  // namespace phaselens
