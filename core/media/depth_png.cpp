// Depth in a PNG, decoded by FFmpeg.

#include <algorithm>

#include "core/media/ffmpeg.h"
#include "core/media/stored_depth.h"

namespace phaselens {
namespace {

Ffmpeg<AVFrame> decode(const std::string& path, const std::string& bytes) {
  capture_ffmpeg_log();
  const AVCodec* decoder = avcodec_find_decoder(AV_CODEC_ID_PNG);
  const Ffmpeg<AVCodecContext> codec(avcodec_alloc_context3(decoder));
  const Ffmpeg<AVPacket> packet = make_av_packet();
  if (!codec || av_new_packet(packet.get(), static_cast<int>(bytes.size())) < 0) throw std::bad_alloc();
  std::ranges::copy(bytes, packet->data);
  codec->err_recognition = AV_EF_EXPLODE;
  int status = avcodec_open2(codec.get(), decoder, nullptr);
  Ffmpeg<AVFrame> picture = make_av_frame();
  if (status >= 0) status = avcodec_send_packet(codec.get(), packet.get());
  if (status >= 0) status = avcodec_receive_frame(codec.get(), picture.get());
  if (status < 0) refuse_as_damaged(path);
  return picture;
}

StoredDepth read_picture(const std::string& path, const AVFrame& picture) {
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture.format));
  const Size size = checked_depth_size(path, picture.width, picture.height);
  const auto address = [&](int x, int y, int channel) {
    const AVComponentDescriptor& part = format.comp[channel];
    return picture.data[part.plane] + std::ptrdiff_t{y} * picture.linesize[part.plane] + x * part.step +
           part.offset;
  };
  const auto as_byte = [&](int x, int y, int channel) { return static_cast<float>(*address(x, y, channel)); };
  const auto as_word = [&](int x, int y, int channel) {
    const std::uint8_t* bytes = address(x, y, channel);
    return static_cast<float>((format.flags & AV_PIX_FMT_FLAG_BE) != 0 ? bytes[0] << 8 | bytes[1]
                                                                       : bytes[1] << 8 | bytes[0]);
  };
  const int channels = format.nb_components;
  if (format.comp[0].depth == 16) return {gather_grey(path, size, channels, as_word)};
  if ((format.flags & AV_PIX_FMT_FLAG_PAL) != 0) refuse_as_colored(path);
  // Only to tell grey from colour.
  if (channels >= 3) gather_grey(path, size, channels, as_byte);
  refuse_as_8_bit(path);
}

}  // namespace

StoredDepth decode_depth_png(const std::string& path, const std::string& bytes) {
  constexpr std::size_t kWidthAt = 16;
  if (bytes.size() < kWidthAt + 8) refuse_as_damaged(path);
  const auto side = [&](std::size_t at) { return static_cast<double>(read_unsigned({&bytes[at], 4}, true)); };
  checked_depth_size(path, side(kWidthAt), side(kWidthAt + 4));
  StoredDepth stored = read_picture(path, *decode(path, bytes));
  stored.orientation =
      embedded_orientation({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()})
          .value_or(Orientation{});
  return stored;
}

}  // namespace phaselens
