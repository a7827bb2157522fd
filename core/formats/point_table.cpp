#include "core/formats/point_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/csv_splitter.h"
#include "core/formats/csv_table.h"
#include "core/formats/input_file.h"

namespace phaselens {
namespace {

enum Column : std::uint8_t {
  kId,
  kFrame,
  kX,
  kY,
  kVisible,
  kOccluded,
  kConfidence,
  kSlice,
  kTrack,
  kTime,
  kMeasure
};

// DeepLabCut's own default.
constexpr float kLeastLikelihood = 0.6F;

std::vector<CsvColumn> point_columns() {
  return {{{"id", "point_id", "track_id", "query_id", "particle", "point", "name", "label"}, false, false},
          {{"frame", "t", "frame_index", "frame_idx", "frame_number", "frame_id", "query_frame"}, false},
          {{"x", "xm", "position_x"}},
          {{"y", "ym", "position_y"}},
          {{"visible", "visibility", "vis"}, false},
          {{"occluded", "hidden"}, false},
          {{"confidence", "conf", "score"}, false},
          {{"slice", "slice_n°", "slice_no"}, false},
          {{"track_id", "track_n°", "track_no", "track", "particle"}, false, false},
          {{"time", "time_s", "timestamp", "seconds", "frames", "frame_no", "frame_num", "frame_#", "image"},
           false,
           false},
          {{"ch", "mean"}, false, false}};
}

bool flag_in(const CsvTable& table, std::size_t row, std::size_t column) {
  const std::string text = to_lower(table.cell(row, column));
  for (const std::string_view yes : {"1", "1.0", "1,0", "true", "yes"}) {
    if (text == yes) return true;
  }
  for (const std::string_view no : {"0", "0.0", "0,0", "false", "no"}) {
    if (text == no) return false;
  }
  const double value = table.number(row, column);
  if (value != 0 && value != 1) table.fail(row, fmt::format("'{}' is neither 0 nor 1", text));
  return value == 1;
}

// Other trackers leave the position of a hidden point out.
float coordinate_in(const CsvTable& table, std::size_t row, std::size_t column) {
  const std::string text = to_lower(table.cell(row, column));
  if (text.empty() || text == "nan" || text == "na") return std::numeric_limits<float>::quiet_NaN();
  return static_cast<float>(table.number(row, column));
}

TrackSample sample_in(const CsvTable& table, std::size_t row, bool needs_position, bool is_rated) {
  TrackSample sample =
      needs_position
          ? TrackSample{static_cast<float>(table.number(row, kX)), static_cast<float>(table.number(row, kY))}
          : TrackSample{coordinate_in(table, row, kX), coordinate_in(table, row, kY)};
  if (!needs_position && table.has(kVisible)) {
    sample.visible = flag_in(table, row, kVisible);
  } else {
    sample.visible =
        !needs_position && table.has(kOccluded) ? !flag_in(table, row, kOccluded) : !std::isnan(sample.x);
  }
  is_rated = is_rated && !table.cell(row, kConfidence).empty();
  sample.confidence =
      is_rated ? std::clamp(static_cast<float>(table.number(row, kConfidence)), 0.0F, 1.0F) : sample.visible;
  return sample;
}

// TrackMate repeats its header in three more rows, the last of which has the units.
std::size_t count_heading_rows(const CsvTable& table) {
  constexpr std::size_t kRows = 3;
  if (table.heading(kX) != "position_x" || table.rows() < kRows ||
      !table.cell(kRows - 1, kX).starts_with('('))
    return 0;
  if (const std::string_view unit = table.cell(kRows - 1, kX); !unit.starts_with("(pix"))
    table.fail(kRows - 1,
               fmt::format("positions are in {}. Remove the image's scale, and export them in pixels", unit));
  return kRows;
}

bool has_an_id_twice(const CsvTable& table, std::size_t id_column) {
  std::vector<std::string_view> ids(table.rows());
  for (std::size_t row = 0; row < ids.size(); ++row) ids[row] = table.cell(row, id_column);
  std::ranges::sort(ids);
  return std::ranges::adjacent_find(ids) != ids.end();
}

// A hyperstack's results have a column named Frame, as other tables do, but count it from 1.
bool has_imagejs_frames(const CsvTable& table) {
  if (table.heading(kFrame) != "frame" || !(table.has(kSlice) || table.has(kMeasure)) ||
      (table.has(kId) && table.heading(kId) != "label"))
    return false;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (table.whole_number(row, kFrame) < 1) return false;
  }
  return true;
}

// Gives a column that the table lacks if it has no ids.
std::size_t choose_id_column(const CsvTable& table, bool is_trackmate) {
  if (table.has(kTrack) && (table.has(kSlice) || is_trackmate || !table.has(kId))) return kTrack;
  // ImageJ's label is the picture's name.
  const bool names_pictures = table.heading(kId) == "label" &&
                              (table.has(kSlice) || (!table.has(kFrame) && has_an_id_twice(table, kId)));
  return names_pictures ? kTrack : kId;
}

// A row for each point on each frame.
PointTable read_long_table(const std::string& path, std::string text, bool needs_tracks) {
  const std::vector<CsvColumn> columns = point_columns();
  const CsvTable table(path, std::move(text), columns);
  const std::size_t first_row = count_heading_rows(table);
  if (table.rows() == first_row)
    throw Error(fmt::format("{}: no {} below the header. Add a row for each.", path,
                            needs_tracks ? "tracks" : "queries"));
  const bool has_slices = table.has(kSlice) && !table.has(kFrame);
  const bool counts_from_1 = has_slices || has_imagejs_frames(table);
  const std::size_t frame_column = has_slices ? kSlice : kFrame;
  const std::size_t id_column = choose_id_column(table, first_row > 0);
  const bool has_ids = table.has(id_column);
  PointTable points{.rows = {}, .has_frames = table.has(frame_column)};
  if ((needs_tracks || table.has(kTime)) && !points.has_frames)
    table.fail_in_header("the header has no column named frame. Add one, with frames counted from 0");
  if (needs_tracks && !has_ids)
    table.fail_in_header("the header has no column named id. Tracks need id, frame, x and y");
  if (!has_ids && table.rows() > kMaxPoints)
    throw Error(fmt::format("{}: more than {} queries. Split it.", path, kMaxPoints));
  if (counts_from_1 && !has_slices)
    points.notes.push_back(path +
                           ": it looks like ImageJ's results, so its frames are taken to count from 1.");
  const bool needs_positions = !needs_tracks && !(has_ids && has_an_id_twice(table, id_column));
  for (std::size_t row = first_row; row < table.rows(); ++row) {
    std::string id = has_ids ? table.text(row, id_column) : std::to_string(row - first_row);
    // TrackMate lists the spots that it did not link, too.
    if (id.empty() && first_row > 0) id = fmt::format("spot {}", table.cell(row, kId));
    if (id.empty()) table.fail(row, "id is missing");
    const int frame = points.has_frames ? table.whole_number(row, frame_column) - (counts_from_1 ? 1 : 0) : 0;
    points.rows.push_back(
        {std::move(id), frame, sample_in(table, row, needs_positions, needs_tracks), table.line(row)});
  }
  return points;
}

// The header rows of DeepLabCut: scorer, perhaps individuals, bodyparts and coords.
struct WideHeader {
  explicit WideHeader(const std::string& text) {
    for (const char own : {',', ';', '\t'}) {
      std::string start = text.substr(0, 1 << 20);
      CsvSplitter splitter(start, own);
      for (rows.clear(); rows.size() < 8 && splitter.next_row();) {
        const std::string name = to_lower(splitter.fields().front());
        if (name != "individuals" && name != "bodyparts" && name != "coords") {
          if (splitter.line() > 8) break;
          continue;
        }
        rows.emplace_back(splitter.fields().begin(), splitter.fields().end());
        separator = own;
        last_line = splitter.line();
        if (name == "coords" && rows.size() > 1) return;
      }
    }
    rows.clear();
  }

  std::string id_at(std::size_t column) const {
    std::vector<std::string> parts;
    for (std::size_t row = 0; row + 1 < rows.size(); ++row)
      parts.push_back(column < rows[row].size() ? rows[row][column] : "");
    return join(parts, " ");
  }

  std::vector<std::vector<std::string>> rows;  // empty for another kind of table
  char separator = ',';
  int last_line = 0;
};

// A number, or a labelled picture's path, such as labeled-data/clip/img007.png.
int frame_named_in(const CsvTable& table, std::size_t row, std::size_t column) {
  constexpr std::string_view kDigits = "0123456789";
  std::string_view name = table.cell(row, column);
  if (name.find_first_not_of("0123456789.,") == std::string_view::npos)
    return table.whole_number(row, column);
  name = name.substr(0, name.rfind('.'));
  const std::optional<double> frame = parse_number(name.substr(name.find_last_not_of(kDigits) + 1));
  if (!frame || *frame > 1e9)
    table.fail(row, fmt::format("'{}' does not end in a frame's number", table.cell(row, column)));
  return static_cast<int>(*frame);
}

// A row for each frame. Its header is replaced by one row of distinct names, on the same line as its last.
PointTable read_wide_table(const std::string& path, std::string_view text, const WideHeader& header) {
  const std::vector<std::string>& coords = header.rows.back();
  const auto is = [&](std::size_t column, std::string_view name) {
    return column < coords.size() && to_lower(coords[column]) == name;
  };
  std::vector<std::string> names;
  names.reserve(coords.size());
  for (std::size_t column = 0; column < coords.size(); ++column)
    names.push_back(fmt::format("column_{}", column + 1));
  std::vector<CsvColumn> columns;
  columns.reserve(coords.size());
  std::size_t first_x = 0;
  while (first_x < coords.size() && !is(first_x, "x")) ++first_x;
  for (std::size_t column = 0; column < coords.size(); ++column)
    columns.push_back({{names[column]}, true, column >= first_x});
  for (int line = 0; line < header.last_line; ++line) {
    text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  }
  const CsvTable table(path,
                       std::string(header.last_line - 1, '\n') + join(names, {&header.separator, 1}) + '\n' +
                           std::string(text),
                       columns);
  PointTable points{.rows = {}, .is_of_tracks = true};
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (std::size_t x = first_x; x < coords.size(); ++x) {
      if (!is(x, "x") || !is(x + 1, "y")) continue;
      TrackSample sample{coordinate_in(table, row, x), coordinate_in(table, row, x + 1)};
      const float likelihood = is(x + 2, "likelihood") ? coordinate_in(table, row, x + 2) : 1;
      sample.confidence =
          std::isnan(sample.x + sample.y + likelihood) ? 0 : std::clamp(likelihood, 0.0F, 1.0F);
      sample.visible = sample.confidence >= kLeastLikelihood;
      points.rows.push_back(
          {header.id_at(x), frame_named_in(table, row, first_x - 1), sample, table.line(row)});
    }
  }
  if (points.rows.empty())
    throw Error(path + ": no x and y below DeepLabCut's header. Check that the file is whole.");
  return points;
}

}  // namespace

PointTable read_point_csv(const std::string& path, bool needs_tracks) {
  std::string text = read_text_file(path);
  const WideHeader header(text);
  return header.rows.empty() ? read_long_table(path, std::move(text), needs_tracks)
                             : read_wide_table(path, text, header);
}

}  // namespace phaselens
