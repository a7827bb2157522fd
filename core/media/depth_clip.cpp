#include "core/media/depth_clip.h"

#include <algorithm>
#include <filesystem>

#include "core/base/depth_range.h"
#include "core/base/rgb_frame.h"
#include "core/formats/scan_projection.h"
#include "core/media/depth_file.h"
#include "core/media/folder_listing.h"
#include "core/media/still_clip.h"

namespace phaselens {
namespace {

Frame to_frame(const Image<float>& metres, const DepthRange& range) {
  Image<std::uint8_t> levels(metres.size());
  apply_range(metres, {0, range.farthest}, levels.view());
  Image<Rgb> picture(metres.size());
  std::ranges::transform(levels.pixels(), picture.view().data,
                         [](std::uint8_t level) { return Rgb{level, level, level}; });
  Frame frame = rgb_frame(std::move(picture));
  frame.is_grey = true;
  return frame;
}

Image<float> read_alone(const std::string& file) {
  return is_scan_file(file) ? view_scan(file, find_calibration_for(file)) : read_depth_file(file, 0).metres;
}

}  // namespace

std::shared_ptr<const Clip> open_depth_clip(const std::string& path) {
  std::error_code ignored;
  ClipInfo info{.path = path, .frames = 1};
  std::function<Image<float>(int)> read = [path](int) { return read_alone(path); };
  if (std::filesystem::is_directory(path, ignored)) {
    info.frame_files = list_depth_files(path);
    if (info.frame_files.empty()) throw Error(path + ": there is no depth in this folder. Choose another.");
    info.frames = static_cast<int>(info.frame_files.size());
    read = [files = info.frame_files](int index) { return read_alone(files.at(index)); };
  } else if (!is_scan_file(path)) {
    const DepthStack stack(path);
    info.frames = stack.count();
    read = [stack](int index) { return stack.read(index, 0).metres; };
  }
  const Image<float> first = read(0);
  info.size = first.size();
  return std::make_shared<StillClip>(
      info, [read, range = measure_range(first)](int index) { return to_frame(read(index), range); },
      info.frame_files.empty() ? std::vector{path} : info.frame_files, std::vector<std::string>());
}

}  // namespace phaselens
