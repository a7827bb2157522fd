#pragma once

#include "core/base/frame.h"
#include "core/media/demuxer.h"
#include "core/media/grey_range.h"
#include "core/media/orientation.h"

namespace phaselens {

// What a stream's first picture says about all of them.
struct PictureLayout {
  Size stored;
  Orientation orientation;
  double pixel_aspect = 1;  // of the upright picture
  std::optional<GreyRange> grey_range = {};

  static PictureLayout of(const Demuxer& demuxer, AVFrame& picture, std::optional<Orientation> embedded = {});

  Size upright() const { return orientation.apply(stored); }
};

// Makes upright 8-bit frames of whatever a decoder gives. Ordinary video passes through without a copy.
// A picture whose size differs from the layout's is scaled to it.
class FrameConverter {
 public:
  explicit FrameConverter(const PictureLayout& layout) : layout_(layout) {}

  Frame convert(Ffmpeg<AVFrame> picture);

 private:
  Frame convert_rgb(const AVFrame& picture);
  Ffmpeg<AVFrame> rescale(const AVFrame& picture, AVPixelFormat format);

  PictureLayout layout_;
  Scaler scaler_;
};

// The stored values of a grey picture with more than 8 bits; nothing for another.
std::optional<DeepPicture> deep_grey_of(const AVFrame& picture);

// A frame with no planes yet, but with the picture's matrix and range.
Frame frame_with_colors_of(const AVFrame& picture);

// FFmpeg's names for a frame's pixel format and colours.
Scaler::Side describe_planes(const Frame& frame);

}  // namespace phaselens
