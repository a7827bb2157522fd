#pragma once

// Owners for FFmpeg's handles. Private to core/media.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <memory>
#include <string>

#include "core/base/image.h"

namespace phaselens {

struct FfmpegDeleter {
  void operator()(AVBufferRef* buffer) const { av_buffer_unref(&buffer); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFormatContext* input) const { avformat_close_input(&input); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
};

template <class Handle>
using Ffmpeg = std::unique_ptr<Handle, FfmpegDeleter>;

Ffmpeg<AVFrame> make_av_frame();
Ffmpeg<AVFrame> make_av_frame(AVPixelFormat format, int width, int height);
Ffmpeg<AVPacket> make_av_packet();

std::string ffmpeg_error_text(int code);

// Grey with more than 8 bits. `format` is an AVPixelFormat.
bool is_deep_grey_format(int format);

// Takes over FFmpeg's log, so that it prints nothing. An error that a demuxer logs is noted in the bool that
// its context's `opaque` points to: some say only there that a file is cut off.
void capture_ffmpeg_log();
// The last picture size that a decoder refused on this thread, or 0x0.
Size take_refused_size();

// One conversion between pixel formats or sizes, set up again only when they change.
class Scaler {
 public:
  struct Side {
    AVPixelFormat format = AV_PIX_FMT_NONE;
    int width = 0;
    int height = 0;
    int matrix = SWS_CS_DEFAULT;
    bool full_range = false;

    bool operator==(const Side&) const = default;
  };

  void convert(const Side& from, const std::uint8_t* const* from_planes, const int* from_strides,
               const Side& to, std::uint8_t* const* to_planes, const int* to_strides, int flags);

 private:
  Ffmpeg<SwsContext> context_;
  Side from_;
  Side to_;
  int flags_ = 0;
};

}  // namespace phaselens
