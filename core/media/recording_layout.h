#pragma once

#include <optional>
#include <string>
#include <vector>

namespace phaselens {

// Where a data set's folder keeps each kind of file. Each path is a file or a folder, or empty for none.
struct RecordingLayout {
  std::string root;
  std::string pictures = {};
  std::string depth = {};
  std::string truth = {};
  // In a folder of pictures, those that have depth and any truth. KITTI has neither for a drive's first five.
  std::vector<std::string> paired_pictures = {};
  std::size_t unpaired_pictures = 0;
};

// Knows KITTI's and TUM's layouts, the usual names of folders, and colour and depth side by side. Nothing
// unless there is depth, and any pictures pair with it. Throws Error.
std::optional<RecordingLayout> find_layout(const std::string& folder);

// The same, without looking in the folders below.
std::optional<RecordingLayout> find_flat_layout(const std::string& folder);

// A file, or a folder of them, in or above the root. Empty if there is none.
std::string find_calibration_in(const RecordingLayout& layout);

}  // namespace phaselens
