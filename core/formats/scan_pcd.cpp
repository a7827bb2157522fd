// The Point Cloud Library's files: text, binary, or packed with LZF.

#include <lzf.h>

#include <bit>
#include <cstring>
#include <map>

#include "core/formats/scan_records.h"

namespace phaselens {
namespace {

using Header = std::map<std::string_view, std::vector<std::string_view>>;

// The first word of each line is its key, and the DATA line is the last.
Header take_header(const std::string& path, std::string_view& bytes) {
  constexpr int kMostLines = 1000;
  Header header;
  for (int line = 0; !header.contains("DATA"); ++line) {
    if (bytes.empty() || line == kMostLines) refuse_scan(path, "its header has no DATA line");
    const std::vector<std::string_view> words = take_line(bytes);
    if (words.size() > 1) header[words.front()].assign(words.begin() + 1, words.end());
  }
  return header;
}

ScanRecords describe_records(const std::string& path, Header& header) {
  const auto word = [&](std::string_view key, std::size_t index, std::string_view usual) {
    if (!header.contains(key)) return usual;
    if (index >= header[key].size()) refuse_scan(path, "its header describes too few fields");
    return header[key][index];
  };
  ScanRecords records{.count = header.contains("POINTS") ? parse_count(path, word("POINTS", 0, ""))
                                                         : parse_count(path, word("WIDTH", 0, "")) *
                                                               parse_count(path, word("HEIGHT", 0, "1"))};
  for (const std::string_view name : header["FIELDS"]) {
    const std::size_t index = records.fields.size();
    const ScanField field{std::string(name), word("TYPE", index, "F").front(),
                          parse_count(path, word("SIZE", index, "4")),
                          parse_count(path, word("COUNT", index, "1"))};
    if (!std::has_single_bit(field.bytes) || field.bytes > 8 ||
        (field.type != 'F' && field.type != 'I' && field.type != 'U'))
      refuse_scan(path, "a field has an unknown type or size");
    records.fields.push_back(field);
  }
  return records;
}

std::string unpack(const std::string& path, std::string_view data) {
  // LZF turns three bytes into 264 at most.
  constexpr std::size_t kBestRatio = 88;
  std::array<std::uint32_t, 2> sizes{};
  if (data.size() >= sizeof sizes) std::memcpy(sizes.data(), data.data(), sizeof sizes);
  const auto [packed, whole] = sizes;
  if (packed == 0 || packed > data.size() - sizeof sizes || whole > kBestRatio * packed)
    refuse_scan(path, "its packed points are missing");
  std::string bytes(whole, '\0');
  if (lzf_decompress(&data[sizeof sizes], packed, bytes.data(), whole) != whole)
    refuse_scan(path, "its points cannot be unpacked");
  return bytes;
}

}  // namespace

std::vector<ScanPoint> read_pcd(const std::string& path, std::string_view bytes) {
  Header header = take_header(path, bytes);
  ScanRecords records = describe_records(path, header);
  const std::string_view form = header["DATA"].front();
  if (form == "binary_compressed") {
    records.form = ScanRecords::Form::field_by_field;
    return read_records(path, records, unpack(path, bytes));
  }
  if (form != "binary" && form != "ascii") refuse_scan(path, "its DATA line names no known form");
  if (form == "ascii") records.form = ScanRecords::Form::text;
  return read_records(path, records, bytes);
}

}  // namespace phaselens
