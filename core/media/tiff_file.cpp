#include "core/media/tiff_file.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "core/base/memory.h"
#include "core/media/stored_depth.h"

namespace phaselens {
namespace {

// Returning 1 keeps the message from libtiff's own handler, which prints it.
int drop_message(TIFF*, void*, const char*, const char*, va_list) { return 1; }

}  // namespace

TiffFile::TiffFile(std::string path) : path_(std::move(path)), tiff_(open()) {}

TiffFile::Handle TiffFile::open() const {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), drop_message, nullptr);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), drop_message, nullptr);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), static_cast<tmsize_t>(usable_memory_bytes()));
  // Not mapped, or a file that shrinks meanwhile would end the process; and in the file's own strips.
  Handle tiff(TIFFOpenExt(path_.c_str(), "rmc", options.get()), TIFFClose);
  if (!tiff) refuse_as_damaged(path_);
  return tiff;
}

bool TiffFile::next_page() {
  if (TIFFLastDirectory(tiff_.get()) != 0) return false;
  if (TIFFReadDirectory(tiff_.get()) == 0) refuse_as_damaged(path_);
  tile_.reset();
  return true;
}

void TiffFile::go_to_page(std::uint64_t offset) {
  if (TIFFSetSubDirectory(tiff_.get(), offset) == 0) refuse_as_damaged(path_);
  tile_.reset();
}

std::uint16_t TiffFile::short_tag(std::uint32_t tag, std::uint16_t usual) const {
  TIFFGetField(tiff_.get(), tag, &usual);
  return usual;
}

std::uint32_t TiffFile::long_tag(std::uint32_t tag, std::uint32_t usual) const {
  TIFFGetField(tiff_.get(), tag, &usual);
  return usual;
}

std::string_view TiffFile::text_tag(std::uint32_t tag) const {
  const TIFFField* field = TIFFFindField(tiff_.get(), tag, TIFF_ASCII);
  if (field == nullptr) return {};
  const char* text = nullptr;
  // A tag that this libtiff does not know comes with its length.
  if (TIFFFieldPassCount(field) == 0) return TIFFGetField(tiff_.get(), tag, &text) != 0 ? text : "";
  std::uint32_t length = 0;
  if (TIFFGetField(tiff_.get(), tag, &length, &text) == 0 || text == nullptr) return {};
  return {text, std::find(text, text + length, '\0')};
}

TiffFile::Sides TiffFile::page_size() const {
  return {long_tag(TIFFTAG_IMAGEWIDTH, 0), long_tag(TIFFTAG_IMAGELENGTH, 0)};
}

TiffFile::Sides TiffFile::tile_size() const {
  if (TIFFIsTiled(tiff_.get()) != 0) return {long_tag(TIFFTAG_TILEWIDTH, 0), long_tag(TIFFTAG_TILELENGTH, 0)};
  const auto [width, height] = page_size();
  return {width, std::min(long_tag(TIFFTAG_ROWSPERSTRIP, height), height)};
}

const std::uint8_t* TiffFile::read_tile(int left, int top, int plane) {
  TIFF* tiff = tiff_.get();
  const bool is_tiled = TIFFIsTiled(tiff) != 0;
  const tmsize_t row_bytes = is_tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
  const std::uint32_t rows = tile_size().second;
  if (!tile_) {
    tile_ =
        std::make_unique_for_overwrite<std::uint8_t[]>(rows * row_bytes);  // NOLINT(modernize-avoid-c-arrays)
    dropped_predictor_ = dropped_predictor();
  }
  const tmsize_t wanted = std::min(rows, page_size().second - top) * row_bytes;
  const auto sample = static_cast<std::uint16_t>(plane);
  const std::uint32_t index =
      is_tiled ? TIFFComputeTile(tiff, left, top, 0, sample) : TIFFComputeStrip(tiff, top, sample);
  // For plain samples libtiff would read on past the tile's end, or the header in place of an absent tile.
  const bool is_plain = short_tag(TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE;
  if (TIFFGetStrileOffset(tiff, index) == 0 ||
      (is_plain && std::cmp_less(TIFFGetStrileByteCount(tiff, index), wanted)) ||
      (is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, index, tile_.get(), wanted) != wanted)
    refuse_as_damaged(path_);
  for (tmsize_t at = 0; at < wanted && dropped_predictor_ != PREDICTOR_NONE; at += row_bytes)
    undo_predictor(&tile_[at], row_bytes);
  return tile_.get();
}

std::vector<std::uint32_t> TiffFile::read_as_rgba() {
  std::array<char, 1024> reason{};
  if (TIFFRGBAImageOK(tiff_.get(), reason.data()) == 0) return {};
  const auto [width, height] = page_size();
  std::vector<std::uint32_t> pixels(std::size_t{width} * height);
  // Asked for the page's own orientation, it mirrors nothing.
  if (TIFFReadRGBAImageOriented(tiff_.get(), width, height, pixels.data(),
                                short_tag(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT), 1) == 0)
    refuse_as_damaged(path_);
  return pixels;
}

// tifffile also applies a predictor before PackBits or no compression, where libtiff drops the tag and would
// give the differences as values. Read as a custom directory, the page keeps all its tags.
int TiffFile::dropped_predictor() const {
  const int compression = short_tag(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  if ((compression != COMPRESSION_NONE && compression != COMPRESSION_PACKBITS) ||
      TIFFFindField(tiff_.get(), TIFFTAG_PREDICTOR, TIFF_ANY) == nullptr)
    return PREDICTOR_NONE;
  const Handle raw = open();
  if (TIFFReadEXIFDirectory(raw.get(), TIFFCurrentDirOffset(tiff_.get())) == 0) refuse_as_damaged(path_);
  std::uint32_t count = 0;
  const std::uint8_t* value = nullptr;
  // In the host's byte order, so a small number of any width is in its first byte.
  static_assert(std::endian::native == std::endian::little);
  const bool is_given = TIFFGetField(raw.get(), TIFFTAG_PREDICTOR, &count, &value) != 0 && count > 0;
  const int predictor = is_given ? *value : PREDICTOR_NONE;
  const bool is_whole_bytes = short_tag(TIFFTAG_BITSPERSAMPLE, 1) % 8 == 0;
  if ((predictor != PREDICTOR_NONE && !is_whole_bytes) || predictor < PREDICTOR_NONE ||
      predictor > PREDICTOR_FLOATINGPOINT)
    refuse_as_damaged(path_);
  return predictor;
}

void TiffFile::undo_predictor(std::uint8_t* row, std::size_t length) const {
  const std::size_t bytes = short_tag(TIFFTAG_BITSPERSAMPLE, 1) / 8;
  const bool is_planar = short_tag(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE;
  const std::size_t channels = is_planar ? 1 : short_tag(TIFFTAG_SAMPLESPERPIXEL, 1);
  if (dropped_predictor_ == PREDICTOR_HORIZONTAL) {
    for (std::size_t i = channels * bytes, sum = 0; i < length; ++i) {
      sum = (i % bytes == 0 ? 0 : sum >> 8) + row[i] + row[i - channels * bytes];
      row[i] = static_cast<std::uint8_t>(sum);
    }
    return;
  }
  // Differences of bytes, in the file's order: all the samples' highest come first, then their next.
  std::vector<std::uint8_t> sums(row, row + length);
  for (std::size_t i = 0; i < length && TIFFIsByteSwapped(tiff_.get()) != 0; i += bytes)
    std::reverse(&sums[i], &sums[i] + bytes);
  for (std::size_t i = channels; i < length; ++i) sums[i] += sums[i - channels];
  for (std::size_t i = 0; i < length; ++i)
    row[i] = sums[(bytes - 1 - i % bytes) * (length / bytes) + i / bytes];
}

}  // namespace phaselens
