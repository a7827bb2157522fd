#include "core/media/recording_layout.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/calibration.h"
#include "core/formats/scan_projection.h"
#include "core/media/folder_listing.h"
#include "core/media/frame_names.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

using Names = std::initializer_list<std::string_view>;
using Files = std::vector<std::string>;

constexpr std::array<std::string_view, 5> kVideoEndings{".mp4", ".mov", ".mkv", ".avi", ".webm"};

// In lower case, or with the first or all letters as capitals. Empty if there is no such folder.
std::string find_folder(const fs::path& root, std::string name) {
  for (const std::size_t capitals : {std::size_t{0}, std::size_t{1}, name.size()}) {
    std::transform(name.begin(), name.begin() + static_cast<std::ptrdiff_t>(capitals), name.begin(),
                   [](char letter) {
                     return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
                   });
    if (std::error_code ignored; fs::is_directory(root / name, ignored)) return root / name;
  }
  return {};
}

std::string first_with_files(const fs::path& root, Names names, Files (*list)(const std::string&)) {
  for (const std::string_view name : names) {
    std::string folder = find_folder(root, std::string(name));
    if (!folder.empty() && !list(folder).empty()) return folder;
  }
  return {};
}

Files list_ordinary_pictures(const std::string& folder) {
  Files pictures = list_pictures(folder);
  return !pictures.empty() && may_be_depth(pictures.front()) && names_depth(pictures.front()) ? Files()
                                                                                              : pictures;
}

std::string only_video(const std::string& root, bool is_depth) {
  Files videos = list_folder(root, kVideoEndings);
  std::erase_if(videos, [&](const std::string& video) { return names_depth(video) != is_depth; });
  return videos.size() == 1 ? videos.front() : "";
}

void find_beside_pictures(RecordingLayout& layout) {
  const Files beside = list_depth_beside_pictures(layout.root);
  if (!beside.empty()) layout.depth = layout.root;
  const auto truths = std::ranges::count_if(beside, names_truth);
  if (truths > 0 && truths < std::ssize(beside)) layout.truth = layout.root;
}

void find_folders(RecordingLayout& layout) {
  const std::string& root = layout.root;
  layout.pictures = first_with_files(root,
                                     {"image", "images", "rgb", "color", "colour", "img", "image_2",
                                      "image_02/data", "image_02", "image_03/data", "left"},
                                     list_pictures);
  const bool is_right_camera = layout.pictures.ends_with("image_03/data");
  layout.depth = first_with_files(
      root,
      {is_right_camera ? "proj_depth/velodyne_raw/image_03" : "proj_depth/velodyne_raw/image_02",
       "velodyne_raw", "sparse", "sparse_depth", "velodyne_points/data", "velodyne", "lidar", "depth",
       "depths", "depth_maps", "depth_images", "lowres_depth"},
      list_depth_files);
  layout.truth = first_with_files(
      root,
      {is_right_camera ? "proj_depth/groundtruth/image_03" : "proj_depth/groundtruth/image_02",
       "groundtruth_depth", "groundtruth", "ground_truth", "truth", "depth_truth", "depth_gt", "gt_depth"},
      list_depth_files);
  if (layout.depth.empty()) layout.depth = std::exchange(layout.truth, {});
  if (layout.depth.empty()) layout.depth = only_video(root, true);
  if (layout.pictures.empty() && !list_ordinary_pictures(root).empty()) layout.pictures = root;
  if (layout.pictures.empty()) layout.pictures = only_video(root, false);
  if (layout.depth.empty() && layout.pictures == root) find_beside_pictures(layout);
}

// False if no picture has depth.
bool pair_pictures(RecordingLayout& layout) {
  std::error_code ignored;
  if (!fs::is_directory(layout.pictures, ignored) || !fs::is_directory(layout.depth, ignored)) return true;
  Files pictures = list_pictures(layout.pictures);
  const auto lacking_in = [&](const std::string& folder) {
    return [names = FrameNames(folder == layout.pictures ? list_depth_beside_pictures(folder)
                                                         : list_depth_files(folder))](
               const std::string& picture) { return names.find(picture).files.empty(); };
  };
  layout.unpaired_pictures = std::erase_if(pictures, lacking_in(layout.depth));
  if (!layout.truth.empty()) {
    const auto lacks_truth = lacking_in(layout.truth);
    if (std::ranges::all_of(pictures, lacks_truth)) {
      layout.truth.clear();
    } else {
      layout.unpaired_pictures += std::erase_if(pictures, lacks_truth);
    }
  }
  layout.paired_pictures = std::move(pictures);
  return !layout.paired_pictures.empty();
}

bool is_calibration(const std::string& path) try {
  read_calibration(path, camera_of(""));
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

std::optional<RecordingLayout> find_layout(const std::string& folder) {
  for (const std::string_view inner :
       {"", "training", "val_selection_cropped", "depth_selection/val_selection_cropped"}) {
    RecordingLayout layout{inner.empty() ? folder : find_folder(folder, std::string(inner))};
    if (layout.root.empty()) continue;
    find_folders(layout);
    if (!layout.depth.empty() && pair_pictures(layout)) return layout;
    if (!layout.pictures.empty()) break;
  }
  return std::nullopt;
}

std::optional<RecordingLayout> find_flat_layout(const std::string& folder) {
  RecordingLayout layout{folder, folder};
  find_beside_pictures(layout);
  return !layout.depth.empty() && pair_pictures(layout) ? std::optional(layout) : std::nullopt;
}

std::string find_calibration_in(const RecordingLayout& layout) {
  std::error_code ignored;
  const Files depth =
      fs::is_directory(layout.depth, ignored) ? list_depth_files(layout.depth) : Files{layout.depth};
  const auto scan = std::ranges::find_if(depth, is_scan_file);
  if (const std::string found = scan != depth.end() ? find_calibration_for(*scan) : ""; !found.empty()) {
    const fs::path file = fs::path(found).lexically_normal();
    const bool is_one_of_many = depth.size() > 1 && frame_key(found) == frame_key(*scan);
    return is_one_of_many ? file.parent_path() : file;
  }
  const fs::path root = layout.root;
  for (const char* name : {"intrinsics", "calib", "calibration"}) {
    std::string folder = find_folder(root, name);
    const Files files = folder.empty() ? Files() : list_calibrations(folder);
    if (files.empty() || !is_calibration(files.front())) continue;
    if (files.size() == 1) return files.front();
    if (std::ranges::any_of(layout.paired_pictures, [names = FrameNames(files)](const std::string& picture) {
          return !names.find(picture).files.empty();
        }))
      return folder;
  }
  Files candidates = list_calibrations(root);
  std::erase_if(candidates, [](const std::string& file) {
    const std::string name = to_lower(fs::path(file).stem().string());
    return name != "k" &&
           std::ranges::none_of(Names{"calib", "intrinsic", "cam"},
                                [&](std::string_view word) { return name.find(word) != std::string::npos; });
  });
  for (const char* place : {"intrinsic/intrinsic_color.txt", "camera_matrix.csv", "../calib_cam_to_cam.txt",
                            "../camera-intrinsics.txt"})
    candidates.push_back((root / place).lexically_normal());
  const auto found = std::ranges::find_if(candidates, is_calibration);
  return found != candidates.end() ? *found : "";
}

}  // namespace phaselens
