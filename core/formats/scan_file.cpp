#include "core/formats/scan_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/formats/file_names.h"
#include "core/formats/foreign_format.h"
#include "core/formats/input_file.h"
#include "core/formats/scan_records.h"

namespace phaselens {
namespace {

constexpr std::size_t kFewestValues = 200;
constexpr std::size_t kMostValues = 20'000;

template <class Number>
std::vector<Number> first_values(std::string_view bytes) {
  std::vector<Number> values(std::min(bytes.size() / sizeof(Number), kMostValues));
  bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(Number));
  return values;
}

// NumPy saves doubles unless told otherwise. Read as a float, a double's low half is seldom a likely
// distance.
bool holds_doubles(std::string_view bytes) {
  const std::vector<float> values = first_values<float>(bytes);
  std::array<std::size_t, 2> likely{};
  for (std::size_t i = 0; i < values.size(); ++i)
    likely[i % 2] += std::abs(values[i]) > 1e-4F && std::abs(values[i]) < 1e5F ? 1 : 0;
  return values.size() >= kFewestValues && 2 * likely[0] < likely[1];
}

// Nothing in the file gives the count. But a value is most like the one that lies a whole row before it.
template <class Number>
std::size_t count_columns(const std::string& path, std::string_view bytes) {
  // nuScenes names its scans so.
  const std::size_t usual = path.ends_with(".pcd.bin") ? 5 : 4;
  constexpr double kClearlySmaller = 0.8;
  const std::vector<Number> values = first_values<Number>(bytes);
  if (values.size() < kFewestValues) return usual;
  const auto roughness = [&](std::size_t columns) {
    double sum = 0;
    for (std::size_t i = columns; i < values.size(); ++i) {
      const Number step = std::abs(values[i] - values[i - columns]);
      sum += std::isfinite(step) ? std::log1p(step) : 0;
    }
    return sum;
  };
  std::size_t best = usual;
  for (const std::size_t columns : {4, 5, 3, 6, 7}) {
    const bool fits = bytes.size() % (columns * sizeof(Number)) == 0;
    const bool best_fits = bytes.size() % (best * sizeof(Number)) == 0;
    if (roughness(columns) < (fits && !best_fits ? 1 : kClearlySmaller) * roughness(best)) best = columns;
  }
  return best;
}

template <class Number>
std::vector<ScanPoint> read_bare(const std::string& path, std::string_view bytes) {
  const std::size_t columns = count_columns<Number>(path, bytes);
  const std::size_t row_bytes = columns * sizeof(Number);
  if (bytes.size() % row_bytes != 0) {
    throw Error(
        fmt::format("{}: not a Velodyne scan, or cut off: {} bytes do not fit points of {} float{} "
                    "(x, y, z and the rest). Check the file.",
                    path, bytes.size(), columns, 8 * sizeof(Number)));
  }
  ScanRecords records{.count = bytes.size() / row_bytes};
  for (const char* axis : {"x", "y", "z"}) records.fields.push_back({axis, 'F', sizeof(Number)});
  records.fields.push_back({"rest", 'F', sizeof(Number), columns - 3});
  return read_records(path, records, bytes);
}

}  // namespace

bool is_scan_file(const std::string& path) {
  const std::string ending = file_ending(path);
  return ending == ".bin" || ending == ".pcd" || ending == ".ply";
}

std::vector<ScanPoint> read_scan(const std::string& path) {
  require_readable_file(path);
  const std::string bytes = read_whole_file(path);
  const auto starts = [&](std::string_view mark) { return bytes.starts_with(mark); };
  if (starts("ply\n") || starts("ply\r")) return read_ply(path, bytes);
  if (starts("# .PCD") || starts("VERSION") || file_ending(path) == ".pcd") return read_pcd(path, bytes);
  if (file_ending(path) != ".ply")
    return holds_doubles(bytes) ? read_bare<double>(path, bytes) : read_bare<float>(path, bytes);
  refuse_if_foreign(path, "Save the scan as PLY or PCD.");
  throw Error(path + ": not a PLY file, since it does not start with 'ply'. Check the file.");
}

}  // namespace phaselens
