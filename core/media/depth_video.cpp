// Depth as a track of 16-bit grey video.

#include <mutex>

#include "core/base/error.h"
#include "core/media/stored_depth.h"
#include "core/media/video_reader.h"

namespace phaselens {
namespace {

struct DepthVideo {
  explicit DepthVideo(const std::string& path)
      : index(build_frame_index(path, {}, VideoTrack::depth)),
        info{path, index.layout.upright(), index.frames()},
        reader(info, index, 1, troubles) {}

  FrameIndex index;
  ClipInfo info;
  VideoTroubles troubles;
  std::mutex mutex;
  VideoReader reader;
};

}  // namespace

StoredStack open_depth_video(const std::string& path) {
  const auto video = std::make_shared<DepthVideo>(path);
  std::vector<double> seconds = video->index.seconds;
  for (double& time : seconds) time += video->index.start_after_picture;
  return {video->info.frames,
          [video, path](int item) {
            const std::scoped_lock lock(video->mutex);
            std::optional<DeepPicture> picture = deep_grey_of(video->reader.picture_at(item, {}));
            // Another frame's depth must not stand in, as another frame's picture may.
            if (!picture || video->troubles.undecodable.exchange(-1) == item) refuse_as_damaged(path);
            return StoredDepth{std::move(picture->channels.front()), picture->full_scale > 1,
                               video->index.layout.orientation};
          },
          std::move(seconds)};
}

}  // namespace phaselens
