#include "core/media/video_clip.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/media/video_reader.h"

namespace phaselens {
namespace {

// In frames, past a keyframe.
constexpr int kLongestSearch = 250;

class VideoClip final : public Clip {
 public:
  VideoClip(const std::string& path, const OpenOptions& options)
      : index_(build_frame_index(path, options)),
        info_{path, index_.layout.upright(), index_.frames(), index_.layout.pixel_aspect,
              index_.frames_per_second} {
    if (index_.is_deep_grey) choose_grey_range(options);
  }

  const ClipInfo& info() const override { return info_; }
  std::optional<GreyRange> grey_range() const override { return index_.layout.grey_range; }
  double seconds_at(int index) const override { return index_.seconds.at(index); }

  std::unique_ptr<FrameSource> make_reader(int threads) const override {
    return std::make_unique<VideoReader>(info_, index_, threads, troubles_);
  }

  std::unique_ptr<FrameSource> make_nvdec_reader(const NvdecTarget& target) const override {
    return std::make_unique<VideoReader>(info_, index_, 1, troubles_,
                                         std::make_unique<Nvdec>(target, index_.layout, info_.path));
  }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> warnings;
    if (index_.damaged) {
      warnings.push_back(fmt::format("{}: the file is cut off or damaged; using the {} that can be read.",
                                     info_.path, counted(info_.frames, "frame")));
    }
    if (const int frame = troubles_.undecodable; frame >= 0) {
      warnings.push_back(fmt::format("{}: frame {} is damaged; the nearest whole picture stands in for it.",
                                     info_.path, frame));
    }
    if (const int frame = troubles_.resized; frame >= 0) {
      const Size size = troubles_.other_size;
      warnings.push_back(fmt::format(
          "{}: the size changes: frame {} is {}x{}. All frames are scaled to the first one's {}x{}, and "
          "coordinates are in that size.",
          info_.path, frame, size.width, size.height, info_.size.width, info_.size.height));
    }
    return warnings;
  }

 private:
  void choose_grey_range(const OpenOptions& options) {
    VideoTroubles unreported;
    VideoReader reader(info_, index_, 1, unreported);
    const auto read = [&](int frame) {
      const int entry = reader.entry_point(frame);
      return deep_grey_of(reader.picture_at(frame - entry > kLongestSearch ? entry : frame, options.stop));
    };
    index_.layout.grey_range = choose_range(info_.frames, read, options.grey_range);
    index_.first_frame = FrameConverter(index_.layout)
                             .convert(Ffmpeg<AVFrame>(av_frame_clone(&reader.picture_at(0, options.stop))));
  }

  FrameIndex index_;
  ClipInfo info_;
  mutable VideoTroubles troubles_;
};

}  // namespace

VideoTracks list_video_tracks(const std::string& path) try {
  const std::unique_ptr<Demuxer> picture = Demuxer::open_file(path);
  if (picture->is_still_image()) return {};
  if (picture->is_deep_grey()) return {.has_depth = true};
  return {.has_picture = picture->stream().codecpar->width > 0,
          .has_depth = Demuxer::open_file(path, VideoTrack::depth)->is_deep_grey()};
} catch (const Error&) {
  return {};
}

std::shared_ptr<const Clip> open_video_clip(const std::string& path, const OpenOptions& options) {
  return std::make_shared<VideoClip>(path, options);
}

}  // namespace phaselens
