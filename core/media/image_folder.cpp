#include "core/media/image_folder.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/media/depth_clip.h"
#include "core/media/recording_layout.h"
#include "core/media/still_clip.h"
#include "core/media/still_pictures.h"

namespace phaselens {

std::shared_ptr<const Clip> open_image_folder(const std::string& path, GreyRange wanted) {
  std::vector<std::string> files = list_pictures(path);
  std::vector<std::string> warnings;
  if (const std::optional<RecordingLayout> layout = files.empty() ? find_layout(path) : std::nullopt) {
    files = layout->paired_pictures;
    if (layout->unpaired_pictures > 0) {
      warnings.push_back(
          fmt::format("{}: left out, for lack of depth{}: {}.", layout->pictures,
                      layout->truth.empty() ? "" : " or truth",
                      counted(static_cast<std::int64_t>(layout->unpaired_pictures), "picture")));
    }
  }
  if (files.empty() && !list_depth_files(path).empty()) return open_depth_clip(path);
  if (files.empty())
    throw Error(fmt::format("{}: there are no images in this folder. Choose another, or a file.", path));
  const auto count = static_cast<int>(files.size());
  const auto read_deep = [&](int index) -> std::optional<DeepPicture> {
    try {
      return read_deep_picture(files[index]);
    } catch (const Error&) {
      // That is said when the frame itself is read.
      return std::nullopt;
    }
  };
  const std::optional<GreyRange> range = choose_range(count, read_deep, wanted);
  const ClipInfo info{
      .path = path, .size = read_picture(files.front(), range).size(), .frames = count, .frame_files = files};
  return std::make_shared<StillClip>(
      info, [files, range](int index) { return read_picture(files.at(index), range); }, files, warnings,
      range);
}

}  // namespace phaselens
