#pragma once

#include <cstdint>
#include <string_view>

#include "core/formats/scan_file.h"

// The readers behind scan_file.h. All throw Error, naming the file.

namespace phaselens {

struct ScanField {
  std::string name;
  char type = 'F';  // or I or U, as PCD has them
  std::size_t bytes = 4;
  std::size_t count = 1;
};

// How the points of a PCD, PLY or bare file lie.
struct ScanRecords {
  enum class Form : std::uint8_t { little_endian, big_endian, text, field_by_field };

  std::size_t count = 0;
  std::vector<ScanField> fields = {};
  Form form = Form::little_endian;

  std::size_t record_bytes() const;
};

std::vector<ScanPoint> read_records(const std::string& path, const ScanRecords& records,
                                    std::string_view data);

std::vector<ScanPoint> read_pcd(const std::string& path, std::string_view bytes);
std::vector<ScanPoint> read_ply(const std::string& path, std::string_view bytes);

// Takes a line off the text, and gives its words.
std::vector<std::string_view> take_line(std::string_view& text);
// A header's count of points or values.
std::size_t parse_count(const std::string& path, std::string_view word);
[[noreturn]] void refuse_scan(const std::string& path, std::string_view cause);

}  // namespace phaselens
