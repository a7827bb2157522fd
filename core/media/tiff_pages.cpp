#include "core/media/tiff_pages.h"

#include <Imath/half.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <regex>

#include "core/base/error.h"
#include "core/base/memory.h"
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

// Null for what is no whole bytes or no real number.
ReadSample sample_reader(int format, int bits) {
  const auto by_bits = [&](ReadSample of_8, ReadSample of_16, ReadSample of_32,
                           ReadSample of_64) -> ReadSample {
    if (bits == 8) return of_8;
    if (bits == 16) return of_16;
    if (bits == 32) return of_32;
    return bits == 64 ? of_64 : nullptr;
  };
  if (format == SAMPLEFORMAT_IEEEFP)
    return by_bits(nullptr, read_sample<Imath::half>, read_sample<float>, read_sample<double>);
  if (format == SAMPLEFORMAT_INT)
    return by_bits(read_sample<std::int8_t>, read_sample<std::int16_t>, read_sample<std::int32_t>,
                   read_sample<std::int64_t>);
  if (format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID)
    return by_bits(read_sample<std::uint8_t>, read_sample<std::uint16_t>, read_sample<std::uint32_t>,
                   read_sample<std::uint64_t>);
  return nullptr;
}

struct SampleLayout {
  explicit SampleLayout(const TiffFile& tiff)
      : bits(tiff.short_tag(TIFFTAG_BITSPERSAMPLE, 1)),
        channels(tiff.short_tag(TIFFTAG_SAMPLESPERPIXEL, 1)),
        format(tiff.short_tag(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT)),
        photometric(tiff.short_tag(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)),
        is_planar(tiff.short_tag(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE),
        read(sample_reader(format, bits)) {}

  // As cameras save 10, 12 or 14 bits.
  bool is_packed() const { return bits > 8 && bits < 16 && format == SAMPLEFORMAT_UINT; }
  // Others, such as a palette or CMYK, need libtiff's conversion.
  bool is_plain() const {
    return (read != nullptr || is_packed()) && channels <= 4 &&
           (photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_RGB ||
            (photometric == PHOTOMETRIC_MINISWHITE && bits > 8));
  }

  float sample(const std::uint8_t* row, std::size_t index) const {
    if (read != nullptr) return read(row + index * bits / 8);
    unsigned value = 0;
    for (std::size_t bit = index * bits; bit < (index + 1) * bits; ++bit)
      value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    return static_cast<float>(value);
  }

  int bits;
  int channels;
  int format;
  int photometric;
  bool is_planar;
  ReadSample read;
};

// The first channel, or the first three of a colour picture.
std::vector<Image<float>> read_channels(const std::string& path, TiffFile& tiff, const SampleLayout& layout,
                                        Size size) {
  const int kept = layout.channels >= 3 ? 3 : 1;
  const std::size_t step = layout.is_planar ? 1 : layout.channels;
  const auto [tile_width, tile_height] = tiff.tile_size();
  // No tile needs to be much larger than its page.
  if (tile_width == 0 || tile_height == 0 ||
      1.0 * tile_width * tile_height > 4.0 * static_cast<double>(size.area()) + (1 << 24))
    refuse_as_damaged(path);
  const Size tile{static_cast<int>(tile_width), static_cast<int>(tile_height)};
  const std::size_t row_bytes = (tile.width * step * layout.bits + 7) / 8;
  std::vector<Image<float>> channels(kept, Image<float>(size));
  for (int top = 0; top < size.height; top += tile.height) {
    for (int left = 0; left < size.width; left += tile.width) {
      const std::uint8_t* samples = nullptr;
      for (int channel = 0; channel < kept; ++channel) {
        if (channel == 0 || layout.is_planar) samples = tiff.read_tile(left, top, channel);
        for (int y = 0; y < std::min(tile.height, size.height - top); ++y) {
          float* to = &channels[channel].view().at(left, top + y);
          for (int x = 0; x < std::min(tile.width, size.width - left); ++x)
            to[x] = layout.sample(samples + y * row_bytes, x * step + (layout.is_planar ? 0 : channel));
        }
      }
    }
  }
  return channels;
}

std::vector<Image<float>> convert_channels(const std::string& path, TiffFile& tiff,
                                           const SampleLayout& layout, Size size) {
  const std::vector<std::uint32_t> pixels = tiff.read_as_rgba();
  if (pixels.empty()) {
    throw Error(path +
                ": this kind of TIFF cannot be read. Save it as grey or RGB, in whole numbers or floats.");
  }
  std::vector<Image<float>> channels(layout.photometric <= PHOTOMETRIC_MINISBLACK ? 1 : 3,
                                     Image<float>(size));
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    std::ranges::transform(pixels, channels[channel].view().data,
                           [&](std::uint32_t rgba) { return static_cast<float>(rgba >> 8 * channel & 255); });
  }
  return channels;
}

// ImageJ describes a stack in lines such as "channels=2". 1 where it says nothing.
int described_count(const std::string& description, const std::string& name) {
  std::smatch found;
  return description.starts_with("ImageJ=") &&
                 std::regex_search(description, found, std::regex('\n' + name + R"(=(\d{1,9}))"))
             ? std::stoi(found[1])
             : 1;
}

}  // namespace

bool starts_as_tiff(std::string_view start) {
  using namespace std::string_view_literals;
  return std::ranges::any_of(std::array{"II*"sv, "II+"sv, "MM\0*"sv, "MM\0+"sv},
                             [&](std::string_view mark) { return start.starts_with(mark); });
}

TiffPages::TiffPages(std::string path) : path_(std::move(path)) {
  TiffFile tiff(path_);
  const SampleLayout first(tiff);
  const TiffFile::Sides size = tiff.page_size();
  const std::string description(tiff.text_tag(TIFFTAG_IMAGEDESCRIPTION).substr(0, 1000));
  is_deep_grey_ = first.bits > 8 && first.channels < 3;
  offsets_.push_back(tiff.page_offset());
  int unlike = 0;
  while (tiff.next_page()) {
    if ((tiff.long_tag(TIFFTAG_SUBFILETYPE, 0) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0) continue;
    if (tiff.page_size() == size && (SampleLayout(tiff).bits > 8) == (first.bits > 8)) {
      offsets_.push_back(tiff.page_offset());
    } else {
      ++unlike;
    }
  }
  if (unlike > 0) {
    warnings_.push_back(fmt::format("{}: left out, being of another size or depth than the first: {}.", path_,
                                    counted(unlike, "page")));
  }
  if (const int images = described_count(description, "images"); images > count()) {
    warnings_.push_back(
        fmt::format("{}: ImageJ lists only {} of its {} images as pages, and the rest are not read. Save it "
                    "as an image sequence.",
                    path_, count(), images));
  }
  const int frames = described_count(description, "frames");
  if (const int slices = described_count(description, "slices");
      count() > 1 && (described_count(description, "channels") > 1) + (slices > 1) + (frames > 1) > 1) {
    warnings_.push_back(path_ +
                        ": it is a hyperstack, whose channels or slices take turns as frames. To track in "
                        "one, save it on its own.");
  }
}

TiffPage TiffPages::read(int page, const std::function<void(double, double)>& require_size) const {
  TiffFile tiff(path_);
  if (page > 0) tiff.go_to_page(offsets_.at(page));
  const std::uint16_t compression = tiff.short_tag(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  if (TIFFIsCODECConfigured(compression) == 0) {
    throw Error(
        fmt::format("{}: its TIFF compression ({}) cannot be read. Save it with none, LZW or Deflate.", path_,
                    compression));
  }
  if (tiff.long_tag(TIFFTAG_IMAGEDEPTH, 1) > 1)
    throw Error(path_ +
                ": this kind of TIFF, a volume in one page, cannot be read. Save a page for each slice.");
  const auto [width, height] = tiff.page_size();
  require_size(width, height);
  const SampleLayout layout(tiff);
  if (1.0 * width * height * (layout.channels + 1) * 2 * sizeof(float) > usable_memory_bytes()) {
    throw Error(fmt::format("{}: {}x{} is too large for {} of memory. Crop it.", path_, width, height,
                            format_bytes(usable_memory_bytes())));
  }
  const Size size{static_cast<int>(width), static_cast<int>(height)};
  TiffPage read{
      .picture = {.channels = {}, .full_scale = 255},
      .no_data = parse_number(trim(tiff.text_tag(TIFFTAG_GDAL_NODATA))),
      .orientation = Orientation::from_exif(tiff.short_tag(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT))};
  if (!layout.is_plain()) {
    read.picture.channels = convert_channels(path_, tiff, layout, size);
    return read;
  }
  read.bits = layout.bits;
  read.is_integer = layout.format != SAMPLEFORMAT_IEEEFP;
  read.picture = {read_channels(path_, tiff, layout, size), read.is_integer ? std::exp2(layout.bits) - 1 : 1};
  return read;
}

}  // namespace phaselens
