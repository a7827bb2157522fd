#include "core/ops/depth/task/partners.h"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/media/depth_file.h"
#include "core/media/image_folder.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

// Words that say what a file holds, and not which frame it is.
constexpr std::array<std::string_view, 18> kRoleWords{
    "image", "img", "rgb",         "color", "colour", "frame", "depth", "sparse",     "velodyne",
    "lidar", "raw", "groundtruth", "truth", "gt",     "sync",  "calib", "intrinsics", "dense"};

std::string name_of(const std::string& path) { return fs::path(path).stem(); }

// The name's other words, and its numbers without leading zeros.
std::string key_of(const std::string& path) {
  const std::string name = to_lower(name_of(path));
  std::vector<std::string_view> words;
  for (std::string_view rest = name; !rest.empty();) {
    const std::size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
    std::string_view word = rest.substr(0, digits > 0 ? digits : rest.find_first_of("0123456789_-. "));
    rest.remove_prefix(std::max<std::size_t>(word.size(), 1));
    while (word.size() > 1 && word.front() == '0') word.remove_prefix(1);
    if (!word.empty() && std::ranges::count(kRoleWords, word) == 0) words.push_back(word);
  }
  return join(words, " ");
}

std::vector<int> find_all(const std::multimap<std::string, int>& files, const std::string& key) {
  std::vector<int> found;
  for (auto [file, end] = files.equal_range(key); file != end; ++file) found.push_back(file->second);
  return found;
}

// Empty for a frame of a video.
std::string picture_of(const ClipInfo& clip, int frame) {
  if (!clip.frame_files.empty()) return clip.frame_files.at(frame);
  return clip.frames == 1 ? clip.path : "";
}

}  // namespace

std::string describe_frame(const ClipInfo& clip, int frame) {
  const std::string picture = picture_of(clip, frame);
  return picture.empty() ? fmt::format("{}, frame {}", clip.path, frame) : picture;
}

Partners::Partners(const std::string& path, std::span<const std::string_view> endings, std::string what,
                   const ClipInfo& clip)
    : path_(path), what_(std::move(what)), clip_(clip) {
  std::error_code ignored;
  is_folder_ = fs::is_directory(path, ignored);
  if (is_folder_) {
    files_ = list_folder(path, endings);
    // The pictures may lie in the same folder.
    const fs::path pictures =
        clip.frame_files.empty() ? fs::absolute(clip.path).parent_path() : fs::path(clip.path);
    if (fs::equivalent(path, pictures, ignored)) {
      std::set<fs::path> own{fs::path(clip.path).filename()};
      for (const std::string& picture : clip.frame_files) own.insert(fs::path(picture).filename());
      std::erase_if(files_, [&](const std::string& file) { return own.contains(fs::path(file).filename()); });
    }
  } else {
    files_ = {path};
    stacked_ = count_depth_maps(path);
  }
  if (files_.empty())
    throw Error(fmt::format("{}: there is no {} in this folder ({}). Choose another.", path, what_,
                            join(endings, " ")));
  if (stacked_ > 1 && stacked_ != clip.frames && !clip.is_live) {
    throw Error(fmt::format("{}: it holds {} maps, but {} has {}. Give one for each.", path, stacked_,
                            clip.path, counted(clip.frames, "frame")));
  }
  for (int index = 0; index < std::ssize(files_); ++index) {
    by_name_.emplace(name_of(files_[index]), index);
    by_key_.emplace(key_of(files_[index]), index);
  }
}

std::vector<int> Partners::candidates(int frame) const {
  const auto count = static_cast<int>(files_.size());
  if (!is_folder_ && (clip_.frames == 1 || frame < (stacked_ > 1 ? stacked_ : 0))) return {0};
  const std::string picture = picture_of(clip_, frame);
  if (!picture.empty()) {
    const std::vector<int> same = find_all(by_name_, name_of(picture));
    return same.empty() ? find_all(by_key_, key_of(picture)) : same;
  }
  // Only a full set is sure to be in step; otherwise the names must say.
  if (count == clip_.frames || (clip_.is_live && is_folder_ && frame < count)) return {frame};
  return clip_.is_live ? std::vector<int>() : find_all(by_key_, std::to_string(frame));
}

Partner Partners::of(int frame) const {
  const std::vector<int> found = candidates(frame);
  if (found.size() == 1) return {files_[found[0]], stacked_ > 1 ? frame : 0, stacked_ > 1};
  const std::string own = describe_frame(clip_, frame);
  if (!found.empty()) {
    throw Error(fmt::format("{}: both {} and {} could be its {}. Move one away.", own, files_[found[0]],
                            files_[found[1]], what_));
  }
  const std::string cause = picture_of(clip_, frame).empty()
                                ? fmt::format("{} has {}, and none is numbered {}", path_,
                                              counted(std::ssize(files_), "file"), frame)
                                : fmt::format("{} has no file of that name", path_);
  throw Error(
      fmt::format("{}: it has no partner for its {}: {}. Give a folder with one for each frame, or leave "
                  "the frame out with --frames.",
                  own, what_, is_folder_ ? cause : path_ + " is for another frame"));
}

std::vector<std::string> Partners::left_over() const {
  if (clip_.is_live || (clip_.frames == 1 && clip_.frame_files.empty())) return {};
  std::vector<std::string> rest = files_;
  for (int frame = 0; frame < clip_.frames; ++frame) {
    for (const int index : candidates(frame)) rest[index].clear();
  }
  std::erase(rest, "");
  return rest;
}

}  // namespace phaselens
