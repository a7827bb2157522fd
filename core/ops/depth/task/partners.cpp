#include "core/ops/depth/task/partners.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <filesystem>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/scan_file.h"
#include "core/media/folder_listing.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_same(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored);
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

Partners::Partners(const std::string& path, Role role, const Clip& clip)
    : path_(path),
      role_(role),
      source_(clip),
      clip_(clip.info()),
      is_folder_(is_folder(path)),
      files_(is_folder_ ? list_files() : std::vector{path}),
      names_(files_) {
  if (files_.empty())
    throw Error(fmt::format("{}: there is no {} in this folder. Choose another.", path, what()));
  if (is_folder_ || is_scan_file(path)) return;
  const int count = stack_.emplace(path, role == Role::truth).count();
  // A camera drops frames from either track.
  is_paired_by_time_ = count != clip_.frames && !stack_->seconds().empty() && is_same(path, clip_.path);
  if (count > 1 && count != clip_.frames && !clip_.is_live && !is_paired_by_time_) {
    throw Error(fmt::format("{}: it holds {} maps, but {} has {}. Give one for each.", path, count,
                            clip_.path, counted(clip_.frames, "frame")));
  }
}

std::string_view Partners::what() const {
  constexpr std::array kNames{"depth", "true depth", "calibration"};
  return kNames.at(static_cast<std::size_t>(role_));
}

std::vector<std::string> Partners::list_files() const {
  if (role_ == Role::calibration) return list_calibrations(path_);
  std::vector<std::string> files = list_with_depth_endings(path_);
  const std::vector<std::string> pictures = source_.files();
  if (is_same(path_, fs::absolute(pictures.front()).parent_path())) {
    std::set<fs::path> own;
    for (const std::string& picture : pictures) own.insert(fs::path(picture).filename());
    const auto is_picture = [&](const std::string& file) { return own.contains(fs::path(file).filename()); };
    // Depth that has no pictures stands in for them.
    if (!std::ranges::all_of(files, is_picture)) std::erase_if(files, is_picture);
  }
  // Measured and true depth may share a folder too.
  const auto is_other_role = [&](const std::string& file) {
    return names_truth(file) != (role_ == Role::truth);
  };
  if (!std::ranges::all_of(files, is_other_role)) std::erase_if(files, is_other_role);
  return files;
}

FrameNames::Match Partners::candidates(int frame) const {
  const auto count = static_cast<int>(files_.size());
  const int stacked = stack_ ? stack_->count() : 1;
  if (!is_folder_ && (clip_.frames == 1 || is_paired_by_time_ || frame < (stacked > 1 ? stacked : 0)))
    return {{0}};
  if (const std::string picture = picture_of(clip_, frame); !picture.empty()) return names_.find(picture);
  // Only a full set is sure to be in step; otherwise the names must say.
  if (count == clip_.frames || (clip_.is_live && is_folder_ && frame < count)) return {{frame}};
  return {clip_.is_live ? std::vector<int>() : names_.find_key(std::to_string(frame))};
}

Partner Partners::in_stack(int frame) const {
  if (!is_paired_by_time_) return {path_, frame, true};
  const std::vector<double>& times = stack_->seconds();
  const double time = source_.seconds_at(frame);
  auto nearest = std::ranges::lower_bound(times, time);
  if (nearest == times.end() || (nearest != times.begin() && time - nearest[-1] < *nearest - time)) --nearest;
  if (std::abs(*nearest - time) > FrameNames::kFarthestSeconds) {
    throw Error(
        fmt::format("{}: its depth track has nothing near that time. Leave the frame out with --frames.",
                    describe_frame(clip_, frame)));
  }
  return {path_, static_cast<int>(nearest - times.begin()), true, std::abs(*nearest - time)};
}

DepthMap Partners::read(const Partner& file, double scale) const {
  return (stack_ ? *stack_ : DepthStack(file.path, role_ == Role::truth)).read(file.item, scale);
}

Partner Partners::of(int frame) const {
  const auto [found, seconds_apart] = candidates(frame);
  if (found.size() == 1)
    return stack_ && (stack_->count() > 1 || is_paired_by_time_)
               ? in_stack(frame)
               : Partner{files_[found[0]], 0, false, seconds_apart};
  const std::string own = describe_frame(clip_, frame);
  if (!found.empty()) {
    throw Error(fmt::format("{}: both {} and {} could be its {}. Move one away.", own, files_[found[0]],
                            files_[found[1]], what()));
  }
  const std::string cause = picture_of(clip_, frame).empty()
                                ? fmt::format("{} has {}, and none is numbered {}", path_,
                                              counted(std::ssize(files_), "file"), frame)
                                : fmt::format("{} has no file of that name or time", path_);
  throw Error(
      fmt::format("{}: it has no partner for its {}: {}. Give a folder with one for each frame, or leave "
                  "the frame out with --frames.",
                  own, what(), is_folder_ ? cause : path_ + " is for another frame"));
}

std::vector<std::string> Partners::left_over() const {
  if (clip_.is_live || (clip_.frames == 1 && clip_.frame_files.empty())) return {};
  std::vector<std::string> rest = files_;
  for (int frame = 0; frame < clip_.frames; ++frame) {
    for (const int index : candidates(frame).files) rest[index].clear();
  }
  std::erase(rest, "");
  return rest;
}

}  // namespace phaselens
