#include "core/formats/scan_records.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"

namespace phaselens {
namespace {

using Form = ScanRecords::Form;

struct Axis {
  const ScanField* field = nullptr;
  std::size_t bytes_before = 0;
  std::size_t values_before = 0;
};

Axis find_axis(const std::string& path, const ScanRecords& records, std::string_view name) {
  Axis axis;
  for (const ScanField& field : records.fields) {
    axis.field = &field;
    if (field.count == 1 && to_lower(field.name) == name) return axis;
    axis.bytes_before += field.bytes * field.count;
    axis.values_before += field.count;
  }
  throw Error(fmt::format("{}: its points have no field named {}. Save them with x, y and z.", path, name));
}

float binary_value(const char* bytes, const ScanField& field, bool is_big_endian) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < field.bytes; ++i)
    bits = bits << 8 | static_cast<std::uint8_t>(bytes[is_big_endian ? i : field.bytes - 1 - i]);
  if (field.type == 'U') return static_cast<float>(bits);
  const std::size_t unused = 64 - 8 * field.bytes;
  if (field.type == 'I') return static_cast<float>(static_cast<std::int64_t>(bits << unused) >> unused);
  return field.bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                          : static_cast<float>(std::bit_cast<double>(bits));
}

[[noreturn]] void refuse_as_short(const std::string& path, const ScanRecords& records) {
  refuse_scan(path, fmt::format("it ends before its {} points do", records.count));
}

std::vector<ScanPoint> read_text(const std::string& path, const ScanRecords& records,
                                 const std::array<Axis, 3>& axes, std::string_view data) {
  std::vector<ScanPoint> points;
  while (points.size() < records.count) {
    if (data.empty()) refuse_as_short(path, records);
    const std::vector<std::string_view> words = take_line(data);
    if (words.empty()) continue;
    ScanPoint& point = points.emplace_back();
    for (std::size_t i = 0; i < axes.size(); ++i) {
      if (axes[i].values_before >= words.size()) refuse_as_short(path, records);
      const std::string_view word = words[axes[i].values_before];
      // Unlike parse_number, this takes the "nan" that marks a ray with no echo.
      if (std::from_chars(word.begin(), word.end(), point[i]).ptr != word.end())
        refuse_scan(path, fmt::format("point {} has '{}' for a number", points.size(), shorten(word, 30)));
    }
  }
  return points;
}

}  // namespace

std::size_t ScanRecords::record_bytes() const {
  std::size_t bytes = 0;
  for (const ScanField& field : fields) bytes += field.bytes * field.count;
  return bytes;
}

std::vector<ScanPoint> read_records(const std::string& path, const ScanRecords& records,
                                    std::string_view data) {
  if (records.count > kMostScanPoints)
    throw Error(
        fmt::format("{}: a scan may have {} million points. Thin it.", path, kMostScanPoints / 1'000'000));
  const std::array axes{find_axis(path, records, "x"), find_axis(path, records, "y"),
                        find_axis(path, records, "z")};
  if (records.form == Form::text) return read_text(path, records, axes, data);
  const std::size_t stride = records.record_bytes();
  if (data.size() / stride < records.count) refuse_as_short(path, records);
  std::vector<ScanPoint> points(records.count);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const ScanField& field = *axes[i].field;
    if (field.type == 'F' && field.bytes < 4) refuse_scan(path, "its floats have under 4 bytes");
    const bool is_by_field = records.form == Form::field_by_field;
    const std::size_t first = axes[i].bytes_before * (is_by_field ? records.count : 1);
    for (std::size_t point = 0; point < points.size(); ++point) {
      points[point][i] = binary_value(&data[first + point * (is_by_field ? field.bytes : stride)], field,
                                      records.form == Form::big_endian);
    }
  }
  return points;
}

std::vector<std::string_view> take_line(std::string_view& text) {
  constexpr std::string_view kBlanks = " \t\r";
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  std::vector<std::string_view> words;
  for (std::size_t at = 0; (at = line.find_first_not_of(kBlanks, at)) != std::string_view::npos;)
    at += words.emplace_back(line.substr(at, line.find_first_of(kBlanks, at) - at)).size();
  return words;
}

std::size_t parse_count(const std::string& path, std::string_view word) {
  std::uint32_t count = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), count);
  if (error != std::errc() || end != word.end())
    refuse_scan(path, fmt::format("its header has '{}' for a count", shorten(word, 30)));
  return count;
}

void refuse_scan(const std::string& path, std::string_view cause) {
  throw Error(fmt::format("{}: the scan is damaged or cut off: {}. Check that it was saved or copied whole.",
                          path, cause));
}

}  // namespace phaselens
