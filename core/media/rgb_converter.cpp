#include "core/media/rgb_converter.h"

#include <array>
#include <cstring>

#include "core/base/surface.h"
#include "core/media/frame_converter.h"

namespace phaselens {

// The scaler's vector code writes past the end of a row, so it only ever gets FFmpeg's padded pictures.
struct RgbConverter::State {
  Scaler scaler;
  Ffmpeg<AVFrame> picture;

  const AVFrame& convert(const Frame& frame, AVPixelFormat format, int flags) {
    if (frame.surface) return convert(frame.surface->download(), format, flags);
    const auto [width, height] = frame.size();
    if (!picture || picture->format != format || Size{picture->width, picture->height} != frame.size()) {
      picture = make_av_frame(format, width, height);
    }
    Scaler::Side from = describe_planes(frame);
    std::array<const std::uint8_t*, 4> planes{frame.y.data, frame.u.data, frame.v.data};
    std::array<int, 4> strides{static_cast<int>(frame.y.stride), static_cast<int>(frame.u.stride),
                               static_cast<int>(frame.v.stride)};
    if (!frame.rgb.empty()) {
      from.format = AV_PIX_FMT_RGB24;
      planes = {&frame.rgb.data->r};
      strides = {static_cast<int>(frame.rgb.stride)};
    }
    scaler.convert(from, planes.data(), strides.data(), {format, width, height, from.matrix, true},
                   picture->data, picture->linesize, SWS_BICUBIC | flags);
    return *picture;
  }
};

RgbConverter::RgbConverter() : state_(std::make_unique<State>()) {}
RgbConverter::~RgbConverter() = default;

ImageView<Rgb> RgbConverter::to_rgb(const Frame& frame) {
  // FFmpeg repeats the chroma rows of 8-bit video, and interpolates those of deeper video.
  const AVFrame& picture = state_->convert(frame, AV_PIX_FMT_RGB24, frame.was_deeper ? SWS_ACCURATE_RND : 0);
  return {reinterpret_cast<Rgb*>(picture.data[0]), picture.width, picture.height, picture.linesize[0]};
}

void RgbConverter::to_words(const Frame& frame, ImageView<std::uint32_t> out) {
  const AVFrame& picture = state_->convert(frame, AV_PIX_FMT_RGB32, 0);
  for (int y = 0; y < out.height; ++y) {
    std::memcpy(out.row(y), picture.data[0] + std::ptrdiff_t{y} * picture.linesize[0],
                sizeof(std::uint32_t) * out.width);
  }
}

}  // namespace phaselens
