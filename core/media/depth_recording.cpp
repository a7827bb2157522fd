#include "core/media/depth_recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/error.h"
#include "core/formats/file_names.h"
#include "core/formats/scan_projection.h"
#include "core/media/depth_scale.h"
#include "core/media/folder_listing.h"
#include "core/media/frame_names.h"
#include "core/media/recording_layout.h"
#include "core/media/video_clip.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

using Files = std::vector<std::string>;

// KITTI's drives keep depth this far down.
constexpr int kDeepestFolder = 4;

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_same(const std::string& a, const std::string& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored);
}

fs::path folder_of(const std::string& path) {
  return fs::path(path).has_parent_path() ? fs::path(path).parent_path() : fs::current_path();
}

bool is_named_as_depth(const std::string& file) {
  const fs::path folder = fs::absolute(file).parent_path();
  return names_depth(file) || names_depth(folder) ||
         (folder.filename().string().starts_with("image_0") && names_depth(folder.parent_path()));
}

// A thermal or microscope picture is stored as depth is, so the name or the holes must say.
bool looks_like_depth(const std::string& file) try {
  const std::string ending = file_ending(file);
  if (is_scan_file(file)) return true;
  if (!may_be_depth(file)) return false;
  const DepthMap map = read_depth_file(file, 1);
  return ending == ".pfm" || ending == ".exr" || ending == ".npz" || is_named_as_depth(file) ||
         has_holes(map);
} catch (const Error&) {
  return false;
}

// The only one of these that is of the file's frame; else empty.
std::string partner_among(const Files& files, const std::string& file) {
  const std::vector<int> found = FrameNames(files).find(file).files;
  return found.size() == 1 ? files[found.front()] : "";
}

std::string depth_for(const std::string& picture, const std::string& folder, bool wants_truth) {
  if (!is_folder(folder)) return {};
  const bool is_beside = is_same(folder, folder_of(picture));
  Files files = is_beside ? list_depth_beside_pictures(folder) : list_depth_files(folder);
  if (is_beside && !std::ranges::all_of(files, names_truth))
    std::erase_if(files, [&](const std::string& file) { return names_truth(file) != wants_truth; });
  return partner_among(files, picture);
}

// The one frame of a recording that the file is part of.
std::optional<DepthRecording> frame_of(const std::optional<RecordingLayout>& layout,
                                       const std::string& file) {
  if (!layout || !is_folder(layout->pictures)) return std::nullopt;
  const fs::path own = folder_of(file);
  const bool is_depth = may_be_depth(file) && (is_same(own, layout->depth) || is_same(own, layout->truth));
  if (!is_depth && !is_same(own, layout->pictures)) return std::nullopt;
  const std::string picture = is_depth ? partner_among(layout->paired_pictures, file) : file;
  if (picture.empty() || (is_depth && is_same(picture, file))) return std::nullopt;
  DepthRecording found{picture, is_depth ? file : depth_for(picture, layout->depth, false),
                       depth_for(picture, layout->truth, true), find_calibration_in(*layout)};
  if (found.depth.empty()) return std::nullopt;
  if (is_same(found.truth, found.depth)) found.truth.clear();
  if (is_folder(found.calibration))
    found.calibration = partner_among(list_calibrations(found.calibration), picture);
  return found;
}

std::optional<DepthRecording> find_partners(const std::string& file) try {
  fs::path root = folder_of(file);
  std::optional<DepthRecording> found = frame_of(find_flat_layout(root), file);
  for (int level = 0; !found && level < kDeepestFolder; ++level) {
    found = frame_of(find_layout(root), file);
    root = (fs::absolute(root) / "..").lexically_normal();
  }
  return found;
} catch (const Error&) {
  // A folder above need not be readable.
  return std::nullopt;
}

DepthRecording without_pictures(const std::string& depth) {
  return {.input = depth,
          .depth = depth,
          .calibration = find_calibration_in({.root = folder_of(depth), .depth = depth}),
          .has_pictures = false};
}

std::optional<DepthRecording> find_for_file(const std::string& file, bool is_sure) {
  if (has_still_ending(file)) {
    std::optional<DepthRecording> paired = find_partners(file);
    if (paired && (is_sure || looks_like_depth(paired->depth))) return paired;
    return (is_sure ? may_be_depth(file) : looks_like_depth(file)) ? std::optional(without_pictures(file))
                                                                   : std::nullopt;
  }
  const VideoTracks tracks = list_video_tracks(file);
  if (tracks.has_depth && tracks.has_picture) return DepthRecording{file, file};
  return tracks.has_depth && (is_sure || is_named_as_depth(file)) ? std::optional(without_pictures(file))
                                                                  : std::nullopt;
}

std::string first_file_of(const std::string& depth) {
  const Files beside = is_folder(depth) ? list_depth_beside_pictures(depth) : Files{depth};
  return beside.empty() ? list_depth_files(depth).at(0) : beside.front();
}

std::optional<DepthRecording> find_for_folder(const std::string& folder, bool is_sure) {
  if (const std::optional<RecordingLayout> layout = find_layout(folder)) {
    if (layout->pictures.empty()) return without_pictures(layout->depth);
    if (!is_sure && layout->depth == layout->pictures && !looks_like_depth(first_file_of(layout->depth)))
      return std::nullopt;
    return DepthRecording{is_folder(layout->pictures) ? folder : layout->pictures, layout->depth,
                          layout->truth, find_calibration_in(*layout)};
  }
  const Files depth = list_depth_files(folder);
  if (depth.empty() || !std::ranges::all_of(list_pictures(folder), may_be_depth)) return std::nullopt;
  return is_sure || looks_like_depth(depth.front()) ? std::optional(without_pictures(folder)) : std::nullopt;
}

}  // namespace

std::optional<DepthRecording> find_depth_recording(const std::string& path, bool is_said_to_be_depth) try {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored) && !is_folder(path)) return std::nullopt;
  std::optional<DepthRecording> found =
      is_folder(path) ? find_for_folder(path, is_said_to_be_depth) : find_for_file(path, is_said_to_be_depth);
  if (const std::string first = found ? first_file_of(found->depth) : ""; found && !is_scan_file(first))
    found->scale = guess_scale(first, read_depth_file(first, 1));
  return found;
} catch (const Error&) {
  if (is_said_to_be_depth) throw;
  return std::nullopt;
}

std::string describe_partners(const DepthRecording& recording) {
  const fs::path base =
      fs::absolute(is_folder(recording.input) && recording.has_pictures ? fs::path(recording.input)
                                                                        : folder_of(recording.input));
  std::string text;
  for (const auto& [role, path] : {std::pair{"depth", recording.depth},
                                   {"truth", recording.truth},
                                   {"calibration", recording.calibration}}) {
    if (path.empty()) continue;
    const std::string place =
        fs::absolute(path).lexically_normal().lexically_proximate(base.lexically_normal());
    text +=
        fmt::format("{}{} in {}", text.empty() ? "" : ", ", role, place == "." ? "the same folder" : place);
  }
  if (!recording.has_pictures) text += ", and no picture";
  if (recording.scale > 0) text += fmt::format("; by the look of it, {} units to the metre", recording.scale);
  return text;
}

}  // namespace phaselens
