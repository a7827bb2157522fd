#include "core/media/frame_converter.h"

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include <array>
#include <bit>
#include <cmath>

#include "core/base/rgb_frame.h"

namespace phaselens {
namespace {

struct PlanarFormat {
  AVPixelFormat format;
  AVPixelFormat full_range_twin;
  int shift_x;
  int shift_y;
};

constexpr std::array<PlanarFormat, 4> kPlanarFormats{{{AV_PIX_FMT_YUV444P, AV_PIX_FMT_YUVJ444P, 0, 0},
                                                      {AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUVJ420P, 1, 1},
                                                      {AV_PIX_FMT_YUV422P, AV_PIX_FMT_YUVJ422P, 1, 0},
                                                      {AV_PIX_FMT_YUV440P, AV_PIX_FMT_YUVJ440P, 0, 1}}};

// Full chroma for any subsampling that is not listed.
const PlanarFormat& planar_format(int shift_x, int shift_y) {
  for (const PlanarFormat& planar : kPlanarFormats) {
    if (planar.shift_x == shift_x && planar.shift_y == shift_y) return planar;
  }
  return kPlanarFormats.front();
}

// An untagged picture is BT.601, as FFmpeg takes it.
ColorMatrix matrix_of(const AVFrame& picture) {
  switch (picture.colorspace) {
    case AVCOL_SPC_BT709:
    case AVCOL_SPC_SMPTE240M: return ColorMatrix::bt709;
    case AVCOL_SPC_BT2020_NCL:
    case AVCOL_SPC_BT2020_CL: return ColorMatrix::bt2020;
    default: return ColorMatrix::bt601;
  }
}

bool is_full_range(const AVFrame& picture) {
  return picture.color_range == AVCOL_RANGE_JPEG ||
         std::string_view(av_get_pix_fmt_name(static_cast<AVPixelFormat>(picture.format)))
             .starts_with("yuvj");
}

int scaler_matrix(ColorMatrix matrix) {
  constexpr std::array kMatrices{SWS_CS_ITU601, SWS_CS_ITU709, SWS_CS_BT2020};
  return kMatrices[static_cast<std::size_t>(matrix)];
}

ImageView<std::uint8_t> plane_of(const AVFrame& picture, int plane) {
  const AVPixFmtDescriptor* format = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture.format));
  return {picture.data[plane], divide_up(picture.width, plane == 0 ? 1 : 1 << format->log2_chroma_w),
          divide_up(picture.height, plane == 0 ? 1 : 1 << format->log2_chroma_h), picture.linesize[plane]};
}

const std::int32_t* display_matrix(const AVStream& stream, const AVFrame& picture) {
  constexpr std::size_t kBytes = 9 * sizeof(std::int32_t);
  const AVFrameSideData* own = av_frame_get_side_data(&picture, AV_FRAME_DATA_DISPLAYMATRIX);
  if (own != nullptr && own->size >= kBytes) return reinterpret_cast<const std::int32_t*>(own->data);
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVPacketSideData* side = av_packet_side_data_get(
      stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  const std::uint8_t* data = side != nullptr ? side->data : nullptr;
  const std::size_t size = side != nullptr ? side->size : 0;
#else
  std::size_t size = 0;
  const std::uint8_t* data = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, &size);
#endif
  return size >= kBytes ? reinterpret_cast<const std::int32_t*>(data) : nullptr;
}

Orientation orientation_of(const AVStream& stream, const AVFrame& picture) {
  // A PFM starts with its bottom row, which FFmpeg learnt in version 6.
  if (stream.codecpar->codec_id == AV_CODEC_ID_PFM) return {.flip_y = LIBAVCODEC_VERSION_MAJOR < 60};
  if (const AVDictionaryEntry* exif = av_dict_get(picture.metadata, "Orientation", nullptr, 0)) {
    return Orientation::from_exif(static_cast<int>(std::strtol(exif->value, nullptr, 10)));
  }
  const std::int32_t* matrix = display_matrix(stream, picture);
  return matrix != nullptr ? Orientation::from_display_matrix(matrix) : Orientation();
}

}  // namespace

PictureLayout PictureLayout::of(const Demuxer& demuxer, AVFrame& picture,
                                std::optional<Orientation> embedded) {
  const Orientation orientation = embedded ? *embedded : orientation_of(demuxer.stream(), picture);
  const double aspect = demuxer.pixel_aspect(picture);
  return {{picture.width, picture.height}, orientation, orientation.transpose ? 1 / aspect : aspect};
}

Ffmpeg<AVFrame> FrameConverter::rescale(const AVFrame& picture, AVPixelFormat format) {
  const auto own_format = static_cast<AVPixelFormat>(picture.format);
  const bool is_grey = av_pix_fmt_desc_get(own_format)->nb_components < 3;
  const Scaler::Side from{own_format, picture.width, picture.height, scaler_matrix(matrix_of(picture)),
                          is_grey ? picture.color_range != AVCOL_RANGE_MPEG : is_full_range(picture)};
  const Scaler::Side to{format, layout_.stored.width, layout_.stored.height, from.matrix, from.full_range};
  Ffmpeg<AVFrame> result = make_av_frame(format, to.width, to.height);
  scaler_.convert(from, picture.data, picture.linesize, to, result->data, result->linesize,
                  SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP);
  return result;
}

Frame FrameConverter::convert_rgb(const AVFrame& picture) {
  const Ffmpeg<AVFrame> packed = rescale(picture, AV_PIX_FMT_RGB24);
  Image<Rgb> upright(layout_.upright());
  reorient<Rgb>(
      {reinterpret_cast<const Rgb*>(packed->data[0]), packed->width, packed->height, packed->linesize[0]},
      layout_.orientation, upright.view());
  return rgb_frame(std::move(upright));
}

Frame FrameConverter::convert(Ffmpeg<AVFrame> picture) {
  const AVPixFmtDescriptor* source = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture->format));
  constexpr auto kNotYuv = AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL;
  if ((source->flags & kNotYuv) != 0) return convert_rgb(*picture);
  if (source->nb_components < 3) {
    if (const auto deep = layout_.grey_range ? deep_grey_of(*picture) : std::nullopt) {
      picture = make_av_frame(AV_PIX_FMT_GRAY8, picture->width, picture->height);
      apply_range(deep->channels.front(), *layout_.grey_range, plane_of(*picture, 0));
    }
    Frame grey = convert_rgb(*picture);
    grey.is_grey = true;
    return grey;
  }

  Frame frame = frame_with_colors_of(*picture);
  frame.was_deeper = source->comp[0].depth > 8;
  // Mirroring an odd size would move subsampled chroma by half a sample.
  const Orientation orientation = layout_.orientation;
  const bool needs_full_chroma =
      !orientation.is_upright() && (layout_.stored.width | layout_.stored.height) % 2 != 0;
  const PlanarFormat& planar =
      needs_full_chroma ? planar_format(0, 0) : planar_format(source->log2_chroma_w, source->log2_chroma_h);
  if ((picture->format != planar.format && picture->format != planar.full_range_twin) ||
      Size{picture->width, picture->height} != layout_.stored) {
    picture = rescale(*picture, frame.full_range ? planar.full_range_twin : planar.format);
  }

  frame.chroma_shift_x = orientation.transpose ? planar.shift_y : planar.shift_x;
  frame.chroma_shift_y = orientation.transpose ? planar.shift_x : planar.shift_y;
  if (!orientation.is_upright()) {
    const Size size = layout_.upright();
    Ffmpeg<AVFrame> upright = make_av_frame(planar_format(frame.chroma_shift_x, frame.chroma_shift_y).format,
                                            size.width, size.height);
    for (int plane = 0; plane < 3; ++plane) {
      reorient<std::uint8_t>(plane_of(*picture, plane), orientation, plane_of(*upright, plane));
    }
    picture = std::move(upright);
  }
  frame.y = plane_of(*picture, 0);
  frame.u = plane_of(*picture, 1);
  frame.v = plane_of(*picture, 2);
  frame.owner = std::move(picture);
  return frame;
}

std::optional<DeepPicture> deep_grey_of(const AVFrame& picture) {
  if (!is_deep_grey_format(picture.format)) return std::nullopt;
  const AVPixFmtDescriptor* format = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture.format));
  const bool is_float = (format->flags & AV_PIX_FMT_FLAG_FLOAT) != 0;
  if (is_float && format->comp[0].depth != 32) return std::nullopt;
  DeepPicture deep{{}, is_float ? 1 : std::exp2(format->comp[0].depth) - 1};
  const ImageView<float> values = deep.channels.emplace_back(Size{picture.width, picture.height}).view();
  const bool is_big_endian = (format->flags & AV_PIX_FMT_FLAG_BE) != 0;
  const std::ptrdiff_t step = format->comp[0].step;
  for (int y = 0; y < values.height; ++y) {
    const std::uint8_t* from = picture.data[0] + std::ptrdiff_t{y} * picture.linesize[0];
    float* to = values.row(y);
    for (int x = 0; x < values.width; ++x, from += step) {
      to[x] = is_float ? std::bit_cast<float>(is_big_endian ? AV_RB32(from) : AV_RL32(from))
                       : static_cast<float>(is_big_endian ? AV_RB16(from) : AV_RL16(from));
    }
  }
  return deep;
}

Frame frame_with_colors_of(const AVFrame& picture) {
  Frame frame;
  frame.matrix = matrix_of(picture);
  frame.full_range = is_full_range(picture);
  return frame;
}

Scaler::Side describe_planes(const Frame& frame) {
  return {planar_format(frame.chroma_shift_x, frame.chroma_shift_y).format, frame.y.width, frame.y.height,
          scaler_matrix(frame.matrix), frame.full_range};
}

}  // namespace phaselens
