#include "core/formats/points_csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/csv_table.h"

namespace phaselens {
namespace {

enum Column : std::uint8_t { kId, kFrame, kX, kY, kVisible, kOccluded, kConfidence };

std::vector<CsvColumn> point_columns(bool needs_id) {
  return {{{"id", "point_id", "track_id", "query_id", "point", "name", "label"}, needs_id, false},
          {{"frame", "t", "frame_index", "frame_idx", "frame_number", "frame_id", "query_frame"}},
          {{"x"}},
          {{"y"}}};
}

std::string id_in(const CsvTable& table, std::size_t row) {
  if (!table.has(kId)) return std::to_string(row);
  std::string id = table.text(row, kId);
  if (id.empty()) table.fail(row, "id is missing");
  return id;
}

bool flag_in(const CsvTable& table, std::size_t row, Column column) {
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
float coordinate_in(const CsvTable& table, std::size_t row, Column column) {
  const std::string text = to_lower(table.cell(row, column));
  if (text.empty() || text == "nan" || text == "na") return std::numeric_limits<float>::quiet_NaN();
  return static_cast<float>(table.number(row, column));
}

TrackSample sample_in(const CsvTable& table, std::size_t row) {
  TrackSample sample{coordinate_in(table, row, kX), coordinate_in(table, row, kY)};
  if (table.has(kVisible)) {
    sample.visible = flag_in(table, row, kVisible);
  } else {
    sample.visible = table.has(kOccluded) ? !flag_in(table, row, kOccluded) : !std::isnan(sample.x);
  }
  const bool is_rated = !table.cell(row, kConfidence).empty();
  sample.confidence =
      is_rated ? std::clamp(static_cast<float>(table.number(row, kConfidence)), 0.0F, 1.0F) : sample.visible;
  return sample;
}

}  // namespace

std::vector<Query> read_queries_csv(const std::string& path, const ClipInfo& clip, FrameRange frames) {
  const std::vector<CsvColumn> columns = point_columns(false);
  const CsvTable table(path, columns);
  if (table.rows() == 0)
    throw Error(fmt::format("{}: no queries below the header. Add a row for each.", path));
  if (table.rows() > kMaxPoints)
    throw Error(fmt::format("{}: more than {} queries. Split it.", path, kMaxPoints));

  std::vector<Query> queries;
  std::unordered_map<std::string, int> line_of_id;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    Query query{id_in(table, row),
                {table.whole_number(row, kFrame), static_cast<float>(table.number(row, kX)),
                 static_cast<float>(table.number(row, kY))}};
    if (const auto [first, is_new] = line_of_id.emplace(query.id, table.line(row)); !is_new) {
      table.fail(row,
                 fmt::format("id '{}' is on line {} too. Give each query its own", query.id, first->second));
    }
    if (const std::string problem = validate(query.at, clip, frames); !problem.empty()) {
      table.fail(row, fmt::format("query '{}': {}. Move or remove it", query.id, problem));
    }
    queries.push_back(std::move(query));
  }
  return queries;
}

void write_queries_csv(OutputFile& file, std::span<const Query> queries) {
  file.write("id,frame,x,y\n");
  for (const Query& query : queries) {
    file.write(fmt::format("{},{},{},{}\n", csv_text(query.id), query.at.frame, query.at.x, query.at.y));
  }
}

std::vector<NamedTrack> read_tracks_csv(const std::string& path, const ClipInfo& clip) {
  std::vector<CsvColumn> columns = point_columns(true);
  columns.push_back({{"visible", "visibility", "vis"}, false});
  columns.push_back({{"occluded", "hidden"}, false});
  columns.push_back({{"confidence", "conf", "score"}, false});
  const CsvTable table(path, columns);
  if (table.rows() == 0) throw Error(fmt::format("{}: no tracks below the header.", path));

  std::vector<NamedTrack> tracks;
  std::vector<FrameRange> ranges;
  std::vector<std::size_t> track_of_row;
  std::unordered_map<std::string, std::size_t> track_of_id;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const int frame = table.whole_number(row, kFrame);
    if (const std::string problem = validate({frame, 0, 0}, clip, clip.all_frames()); !problem.empty()) {
      table.fail(row, fmt::format("{}. Check that these tracks belong to {}", problem, clip.path));
    }
    const auto [entry, is_new] = track_of_id.emplace(id_in(table, row), tracks.size());
    if (is_new) {
      tracks.push_back({entry->first, {}});
      ranges.emplace_back();
    }
    ranges[entry->second] = hull(ranges[entry->second], {frame, frame + 1});
    track_of_row.push_back(entry->second);
  }

  for (std::size_t i = 0; i < tracks.size(); ++i) tracks[i].track = Track(ranges[i]);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    auto& [id, track] = tracks[track_of_row[row]];
    const int frame = table.whole_number(row, kFrame);
    if (track.at(frame) != nullptr)
      table.fail(row, fmt::format("a second row for '{}' on frame {}", id, frame));
    track.set(frame, sample_in(table, row));
  }
  return tracks;
}

void write_tracks_csv(OutputFile& file, std::span<const Query> queries, std::span<const Track* const> tracks,
                      const TrackColumn& extra) {
  file.write("id,frame,x,y,visible,confidence" + (extra.name.empty() ? "" : ',' + extra.name) + '\n');
  const auto extra_cell = [&](std::size_t track, int frame) -> std::string {
    if (extra.name.empty()) return {};
    const auto value = extra.by_track[track].find(frame);
    return value != extra.by_track[track].end() ? fmt::format(",{:.3f}", value->second) : ",";
  };
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const std::string id = csv_text(queries[i].id);
    for (int frame = tracks[i]->frames().begin; frame < tracks[i]->frames().end; ++frame) {
      const TrackSample* sample = tracks[i]->at(frame);
      if (sample == nullptr) continue;
      file.write(fmt::format("{},{},{},{},{},{:.3f}{}\n", id, frame, sample->x, sample->y, sample->visible,
                             sample->confidence, extra_cell(i, frame)));
    }
  }
}

}  // namespace phaselens
