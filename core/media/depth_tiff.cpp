// Depth in a TIFF, read by libtiff: strips or tiles of 16 to 64 bits, with a page for each map.

#include <Imath/half.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/media/stored_depth.h"
#include "core/media/tiff_file.h"

namespace phaselens {
namespace {

using ReadSample = float (*)(const std::uint8_t*);

template <class Number>
float read_sample(const std::uint8_t* bytes) {
  Number number{};
  std::memcpy(&number, bytes, sizeof number);
  return static_cast<float>(number);
}

// Null for what cannot be depth, such as complex numbers.
ReadSample sample_reader(int format, int bits) {
  const auto by_bits = [&](ReadSample of_16, ReadSample of_32, ReadSample of_64) -> ReadSample {
    if (bits == 16) return of_16;
    if (bits == 32) return of_32;
    return bits == 64 ? of_64 : nullptr;
  };
  if (format == SAMPLEFORMAT_IEEEFP)
    return by_bits(
        [](const std::uint8_t* bytes) { return unless_saturated(read_sample<Imath::half>(bytes)); },
        read_sample<float>, read_sample<double>);
  if (format == SAMPLEFORMAT_INT)
    return by_bits(read_sample<std::int16_t>, read_sample<std::int32_t>, read_sample<std::int64_t>);
  if (format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID)
    return by_bits(read_sample<std::uint16_t>, read_sample<std::uint32_t>, read_sample<std::uint64_t>);
  return nullptr;
}

struct SampleLayout {
  ReadSample read;
  int bytes;
  int channels;
  bool is_planar;
  bool is_integer;
};

SampleLayout read_layout(const std::string& path, const TiffFile& tiff) {
  const int bits = tiff.short_tag(TIFFTAG_BITSPERSAMPLE, 1);
  const int channels = tiff.short_tag(TIFFTAG_SAMPLESPERPIXEL, 1);
  const int format = tiff.short_tag(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  const int photometric = tiff.short_tag(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  if (photometric == PHOTOMETRIC_PALETTE || photometric == PHOTOMETRIC_YCBCR || (bits <= 8 && channels >= 3))
    refuse_as_colored(path);
  if (bits <= 8) refuse_as_8_bit(path);
  const ReadSample read = sample_reader(format, bits);
  if (read == nullptr || channels > 4 || photometric == PHOTOMETRIC_LOGL ||
      photometric == PHOTOMETRIC_LOGLUV || tiff.long_tag(TIFFTAG_IMAGEDEPTH, 1) > 1) {
    throw Error(path +
                ": this kind of TIFF cannot be read. Save it with one channel of 16-bit numbers or floats.");
  }
  const std::uint16_t compression = tiff.short_tag(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  if (TIFFIsCODECConfigured(compression) == 0) {
    throw Error(
        fmt::format("{}: its TIFF compression ({}) cannot be read. Save it with none, LZW or Deflate.", path,
                    compression));
  }
  return {read, bits / 8, channels,
          tiff.short_tag(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE,
          format != SAMPLEFORMAT_IEEEFP};
}

// The first channel, or the first three of a colour picture.
std::vector<Image<float>> read_channels(const std::string& path, TiffFile& tiff, const SampleLayout& layout) {
  const int kept = layout.channels >= 3 ? 3 : 1;
  const int pixel_bytes = layout.bytes * (layout.is_planar ? 1 : layout.channels);
  const auto [width, height] = tiff.page_size();
  const Size size = checked_depth_size(path, width, height, kept);
  const auto [tile_width, tile_height] = tiff.tile_size();
  const Size tile = checked_depth_size(path, tile_width, tile_height, divide_up(pixel_bytes, sizeof(float)));
  std::vector<Image<float>> channels(kept);
  for (Image<float>& channel : channels) channel = Image<float>(size);
  for (int top = 0; top < size.height; top += tile.height) {
    for (int left = 0; left < size.width; left += tile.width) {
      const std::uint8_t* samples = nullptr;
      for (int channel = 0; channel < kept; ++channel) {
        const bool is_own_tile = channel == 0 || layout.is_planar;
        samples = is_own_tile ? tiff.read_tile(left, top, channel) : samples + layout.bytes;
        for (int y = 0; y < std::min(tile.height, size.height - top); ++y) {
          const std::uint8_t* from = samples + std::ptrdiff_t{y} * tile.width * pixel_bytes;
          float* to = &channels[channel].view().at(left, top + y);
          for (int x = 0; x < std::min(tile.width, size.width - left); ++x, from += pixel_bytes)
            to[x] = layout.read(from);
        }
      }
    }
  }
  return channels;
}

// Goes on to the next page of the same size, which passes over thumbnails. False if there is none.
bool seek_next_map(TiffFile& tiff) {
  const auto size = tiff.page_size();
  while (tiff.next_page()) {
    const bool is_extra =
        (tiff.long_tag(TIFFTAG_SUBFILETYPE, 0) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
    if (!is_extra && tiff.page_size() == size && tiff.short_tag(TIFFTAG_BITSPERSAMPLE, 1) > 8) return true;
  }
  return false;
}

}  // namespace

int count_depth_tiff_maps(const std::string& path) {
  TiffFile tiff(path);
  int count = 1;
  while (seek_next_map(tiff)) ++count;
  return count;
}

StoredDepth read_depth_tiff(const std::string& path, int item) {
  TiffFile tiff(path);
  for (int passed = 0; passed < item; ++passed) {
    if (!seek_next_map(tiff)) refuse_as_damaged(path);
  }
  const SampleLayout layout = read_layout(path, tiff);
  Image<float> values = as_grey(path, read_channels(path, tiff, layout));
  if (const std::optional<double> missing = parse_number(trim(tiff.text_tag(TIFFTAG_GDAL_NODATA)))) {
    std::replace_if(
        values.view().data, values.view().data + values.size().area(),
        [mark = static_cast<float>(*missing)](float value) { return value == mark; }, 0.0F);
  }
  return {std::move(values), layout.is_integer,
          Orientation::from_exif(tiff.short_tag(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT))};
}

}  // namespace phaselens
