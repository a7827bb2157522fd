#include "core/media/clip.h"

#include <filesystem>

#include "core/base/error.h"
#include "core/formats/input_file.h"
#include "core/formats/npy.h"
#include "core/media/image_folder.h"
#include "core/media/live_clip.h"
#include "core/media/npy_clip.h"
#include "core/media/video_clip.h"

namespace phaselens {

std::unique_ptr<FrameSource> Clip::make_nvdec_reader(const NvdecTarget& /*target*/) const {
  throw Error(info().path + ": NVDEC cannot be used: it reads only video files here. Use the cpu decoder.");
}

std::shared_ptr<const Clip> open_clip(const std::string& path, const OpenOptions& options) {
  if (is_live_address(path)) return open_live_clip(path, options);
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) return open_image_folder(path);
  require_readable_file(path);
  return is_npy_file(path) ? open_npy_clip(path) : open_video_clip(path, options);
}

}  // namespace phaselens
