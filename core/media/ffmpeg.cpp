#include "core/media/ffmpeg.h"

#include <fmt/core.h>

#include <array>
#include <mutex>
#include <utility>

#include "core/base/error.h"

namespace phaselens {
namespace {

thread_local Size refused_size;

void note_errors(void* context, int level, const char* format, va_list arguments) {
  // A decoder tells the size that it refuses only here.
  if (std::string_view(format).starts_with("Picture size %ux%u")) {
    for (int* side : {&refused_size.width, &refused_size.height})
      *side = static_cast<int>(std::min<unsigned>(va_arg(arguments, unsigned), INT_MAX));
  }
  if (context == nullptr || level > AV_LOG_ERROR) return;
  if (*static_cast<const AVClass**>(context) != avformat_get_class()) return;
  if (void* damaged = static_cast<AVFormatContext*>(context)->opaque) *static_cast<bool*>(damaged) = true;
}

}  // namespace

Ffmpeg<AVFrame> make_av_frame() {
  Ffmpeg<AVFrame> frame(av_frame_alloc());
  if (!frame) throw std::bad_alloc();
  return frame;
}

Ffmpeg<AVFrame> make_av_frame(AVPixelFormat format, int width, int height) {
  Ffmpeg<AVFrame> frame = make_av_frame();
  frame->format = format;
  frame->width = width;
  frame->height = height;
  if (av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc();
  return frame;
}

Ffmpeg<AVPacket> make_av_packet() {
  Ffmpeg<AVPacket> packet(av_packet_alloc());
  if (!packet) throw std::bad_alloc();
  return packet;
}

std::string ffmpeg_error_text(int code) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(code, text.data(), text.size());
  return text.data();
}

bool is_deep_grey_format(int format) {
  const AVPixFmtDescriptor* facts = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(format));
  return facts != nullptr && facts->nb_components > 0 && facts->nb_components < 3 && facts->comp[0].depth > 8;
}

void capture_ffmpeg_log() {
  static std::once_flag once;
  std::call_once(once, [] { av_log_set_callback(note_errors); });
}

Size take_refused_size() { return std::exchange(refused_size, {}); }

void Scaler::convert(const Side& from, const std::uint8_t* const* from_planes, const int* from_strides,
                     const Side& to, std::uint8_t* const* to_planes, const int* to_strides, int flags) {
  if (!context_ || from != from_ || to != to_ || flags != flags_) {
    capture_ffmpeg_log();
    context_.reset(sws_getContext(from.width, from.height, from.format, to.width, to.height, to.format, flags,
                                  nullptr, nullptr, nullptr));
    if (!context_) {
      throw Error(fmt::format("Pictures in {} at {}x{} cannot be converted.",
                              av_get_pix_fmt_name(from.format), from.width, from.height));
    }
    constexpr int kUnity = 1 << 16;
    sws_setColorspaceDetails(context_.get(), sws_getCoefficients(from.matrix), from.full_range,
                             sws_getCoefficients(to.matrix), to.full_range, 0, kUnity, kUnity);
    from_ = from;
    to_ = to;
    flags_ = flags;
  }
  sws_scale(context_.get(), from_planes, from_strides, 0, from.height, to_planes, to_strides);
}

}  // namespace phaselens
