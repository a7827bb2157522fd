#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/base/frame_source.h"
#include "core/base/surface.h"
#include "core/media/grey_range.h"

namespace phaselens {

struct LiveLimits {
  double timeout_seconds = 5;     // for connecting, and for silence before the connection counts as broken
  double reconnect_seconds = 30;  // since the last frame, before the stream counts as ended
};

struct LiveCounts {
  int dropped_frames = 0;
  int reconnections = 0;
};

struct OpenOptions {
  std::stop_token stop = {};
  // Called before a video's frames are counted, which takes a while for a long one. Its count is still 1.
  std::function<void(const ClipInfo&, const Frame&)> on_first_frame = {};
  // From 0 to 1.
  std::function<void(double)> on_progress = {};
  LiveLimits live = {};
  // For grey pictures of more than 8 bits; see choose_range.
  GreyRange grey_range = {};
  // Whether it is depth that has no pictures, and stands in for them.
  bool is_depth = false;
};

// An opened input. Any thread may use it, and each reader decodes on its own.
class Clip : public std::enable_shared_from_this<Clip> {
 public:
  virtual ~Clip() = default;

  virtual const ClipInfo& info() const = 0;

  // 0 threads means one per core. The clip must outlive the reader.
  virtual std::unique_ptr<FrameSource> make_reader(int threads) const = 0;

  // One whose frames stay on the device. Throws Error, saying why NVDEC cannot be used.
  virtual std::unique_ptr<FrameSource> make_nvdec_reader(const NvdecTarget& target) const;

  // The files that it reads.
  virtual std::vector<std::string> files() const { return {info().path}; }
  virtual LiveCounts live_counts() const { return {}; }

  // When the frame is shown, counted from frame 0.
  virtual double seconds_at(int index) const { return index / info().frames_per_second; }

  // That for every frame; empty for a live clip.
  std::vector<double> frame_seconds() const;

  // Nothing unless its values are stretched to 8 bits.
  virtual std::optional<GreyRange> grey_range() const { return std::nullopt; }

  // Damage that was found while opening or reading, in sentences that name the file.
  virtual std::vector<std::string> warnings() const { return {}; }
};

// Opens a video, an image, a folder of images, a .npy batch, depth, or an RTSP address. Throws Error, naming
// the file and the cause, or Cancelled.
std::shared_ptr<const Clip> open_clip(const std::string& path, const OpenOptions& options = {});

}  // namespace phaselens
