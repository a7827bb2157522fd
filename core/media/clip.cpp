#include "core/media/clip.h"

#include <filesystem>

#include "core/base/error.h"
#include "core/formats/file_names.h"
#include "core/formats/foreign_format.h"
#include "core/formats/input_file.h"
#include "core/formats/npz.h"
#include "core/media/depth_clip.h"
#include "core/media/image_folder.h"
#include "core/media/live_clip.h"
#include "core/media/npy_clip.h"
#include "core/media/still_pictures.h"
#include "core/media/video_clip.h"

namespace phaselens {
namespace {

bool holds_only_depth(const std::string& path) {
  const std::string ending = file_ending(path);
  return ending == ".pcd" || ending == ".ply" || is_npz_file(path) ||
         (ending == ".bin" && !list_video_tracks(path).has_picture);
}

}  // namespace

std::unique_ptr<FrameSource> Clip::make_nvdec_reader(const NvdecTarget& /*target*/) const {
  throw Error(info().path + ": NVDEC cannot be used: it reads only video files here. Use the cpu decoder.");
}

std::vector<double> Clip::frame_seconds() const {
  std::vector<double> seconds(info().is_live ? 0 : info().frames);
  for (int frame = 0; frame < std::ssize(seconds); ++frame) seconds[frame] = seconds_at(frame);
  return seconds;
}

std::shared_ptr<const Clip> open_clip(const std::string& path, const OpenOptions& options) {
  if (is_live_address(path)) return open_live_clip(path, options);
  if (options.is_depth) return open_depth_clip(path);
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
    return open_image_folder(path, options.grey_range);
  require_readable_file(path);
  if (is_npy_file(path)) return open_npy_clip(path);
  if (holds_only_depth(path)) return open_depth_clip(path);
  if (auto still = open_tiff_or_heic(path, options.grey_range)) return still;
  try {
    return open_video_clip(path, options);
  } catch (const Error&) {
    // FFmpeg finds no picture in a Z channel.
    if (file_ending(path) == ".exr") return open_depth_clip(path);
    refuse_if_foreign(path, "Save its pictures as a video, a TIFF stack or a folder of images.");
    throw;
  }
}

}  // namespace phaselens
