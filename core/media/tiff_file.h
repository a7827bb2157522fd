#pragma once

#include <tiffio.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace phaselens {

// A TIFF that libtiff reads, a page at a time. It prints nothing, and throws Error, naming the file.
class TiffFile {
 public:
  using Sides = std::pair<std::uint32_t, std::uint32_t>;

  explicit TiffFile(std::string path);

  // False after the last.
  bool next_page();
  std::uint64_t page_offset() const { return TIFFCurrentDirOffset(tiff_.get()); }
  void go_to_page(std::uint64_t offset);

  // Which of these fits a tag is in TIFFGetField's manual.
  std::uint16_t short_tag(std::uint32_t tag, std::uint16_t usual) const;
  std::uint32_t long_tag(std::uint32_t tag, std::uint32_t usual) const;
  std::string_view text_tag(std::uint32_t tag) const;

  Sides page_size() const;
  // A strip is a tile as wide as the page.
  Sides tile_size() const;
  // The tile at this corner, in the host's byte order, until the next call. Check its size first.
  const std::uint8_t* read_tile(int left, int top, int plane);
  // The whole page as it is stored, with red in the lowest byte. Empty if libtiff cannot convert its kind.
  std::vector<std::uint32_t> read_as_rgba();

 private:
  using Handle = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

  Handle open() const;
  int dropped_predictor() const;
  void undo_predictor(std::uint8_t* row, std::size_t length) const;

  std::string path_;
  Handle tiff_;
  // Of the page, once a tile is read.
  std::unique_ptr<std::uint8_t[]> tile_;  // NOLINT(modernize-avoid-c-arrays)
  int dropped_predictor_ = PREDICTOR_NONE;
};

}  // namespace phaselens
