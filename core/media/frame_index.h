#pragma once

#include "core/media/clip.h"
#include "core/media/frame_converter.h"

namespace phaselens {

// Which packet each frame comes from. Packets are known by their number in the stream, which goes through the
// decoder in place of a timestamp, so seeking is exact even where timestamps are missing or repeated.
struct FrameIndex {
  // A packet at which decoding can begin, and what it is recognised by after a seek.
  struct Entry {
    int packet = 0;
    int frame = 0;
    std::int64_t seek_time = 0;
    std::int64_t pts = 0;
    std::int64_t position = 0;
    int size = 0;
  };

  static constexpr int kNoFrame = -1;

  VideoTrack track = VideoTrack::picture;
  double start_after_picture = 0;  // in seconds
  bool is_deep_grey = false;
  PictureLayout layout;
  double frames_per_second = 25;
  bool damaged = false;
  Frame first_frame;
  std::vector<int> frame_of_packet;
  std::vector<double> seconds;  // per frame
  std::vector<Entry> entries;   // by frame

  int frames() const { return static_cast<int>(seconds.size()); }
  // The last entry whose frame is at most `frame`; null where only the file's start will do.
  const Entry* entry_for(int frame) const;
};

// Counts frames from the packets alone where the codec promises one each, and by decoding otherwise.
FrameIndex build_frame_index(const std::string& path, const OpenOptions& options,
                             VideoTrack track = VideoTrack::picture);

// Only the first picture, upright.
Frame read_first_frame(const std::string& path, std::optional<GreyRange> range = {});
std::optional<DeepPicture> read_first_deep_picture(const std::string& path);

}  // namespace phaselens
