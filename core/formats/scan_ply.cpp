// The vertices of a PLY file: text, or binary in either byte order.

#include <algorithm>

#include "core/base/error.h"
#include "core/formats/scan_records.h"

namespace phaselens {
namespace {

using Form = ScanRecords::Form;

struct PlyType {
  std::string_view name;
  std::string_view sized_name;
  char type;
  std::size_t bytes;
};

constexpr std::array<PlyType, 10> kTypes{{{"char", "int8", 'I', 1},
                                          {"uchar", "uint8", 'U', 1},
                                          {"short", "int16", 'I', 2},
                                          {"ushort", "uint16", 'U', 2},
                                          {"int", "int32", 'I', 4},
                                          {"uint", "uint32", 'U', 4},
                                          {"long", "int64", 'I', 8},
                                          {"ulong", "uint64", 'U', 8},
                                          {"float", "float32", 'F', 4},
                                          {"double", "float64", 'F', 8}}};

ScanField describe_property(const std::string& path, const std::vector<std::string_view>& words) {
  if (words[1] == "list")
    throw Error(path + ": a PLY with lists in or before its vertices is not read. Save the points alone.");
  const auto type = std::ranges::find_if(
      kTypes, [&](const PlyType& known) { return known.name == words[1] || known.sized_name == words[1]; });
  if (type == kTypes.end()) refuse_scan(path, "a property has an unknown type");
  return {std::string(words[2]), type->type, type->bytes};
}

void skip_element(const std::string& path, const ScanRecords& element, std::string_view& data) {
  const std::size_t least_bytes = element.form == Form::text ? 1 : element.record_bytes();
  if (element.count * least_bytes > data.size()) refuse_scan(path, "it ends before its vertices");
  if (element.form != Form::text) data.remove_prefix(element.count * least_bytes);
  for (std::size_t line = 0; line < element.count && element.form == Form::text; ++line) take_line(data);
}

}  // namespace

std::vector<ScanPoint> read_ply(const std::string& path, std::string_view bytes) {
  Form form = Form::text;
  std::vector<ScanRecords> elements;  // up to the vertices
  bool has_vertices = false;
  bool is_past_vertices = false;
  for (std::vector<std::string_view> words; words.empty() || words.front() != "end_header";) {
    if (bytes.empty()) refuse_scan(path, "its header has no end");
    words = take_line(bytes);
    if (words.size() < 3 || is_past_vertices) continue;
    if (words[0] == "format" && words[1] != "ascii")
      form = words[1] == "binary_big_endian" ? Form::big_endian : Form::little_endian;
    if (words[0] == "property" && !elements.empty())
      elements.back().fields.push_back(describe_property(path, words));
    if (words[0] != "element") continue;
    is_past_vertices = has_vertices;
    has_vertices = has_vertices || words[1] == "vertex";
    if (!is_past_vertices) elements.push_back({.count = parse_count(path, words[2]), .form = form});
  }
  if (!has_vertices) throw Error(path + ": it has no element named vertex. Choose a point cloud or a mesh.");
  for (std::size_t i = 0; i + 1 < elements.size(); ++i) skip_element(path, elements[i], bytes);
  return read_records(path, elements.back(), bytes);
}

}  // namespace phaselens
