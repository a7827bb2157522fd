#include "core/formats/points_csv.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/formats/csv_table.h"

namespace phaselens {
namespace {

std::string_view source_of(const Query& query, int frame) {
  if (frame == query.at.frame) return "query";
  return std::ranges::count(query.corrections, frame, &Anchor::frame) > 0 ? "user" : "tracked";
}

}  // namespace

void write_queries_csv(OutputFile& file, std::span<const Query> queries) {
  file.write("id,frame,x,y\n");
  for (const Query& query : queries) {
    file.write(fmt::format("{},{},{},{}\n", csv_text(query.id), query.at.frame, query.at.x, query.at.y));
  }
}

void write_tracks_csv(OutputFile& file, std::span<const Query> queries, std::span<const Track* const> tracks,
                      const TrackColumn& extra, std::span<const double> frame_seconds,
                      std::span<const std::string> groups) {
  file.write("id,frame,x,y,visible,confidence" + (extra.name.empty() ? "" : ',' + extra.name) +
             ",time_s,source" + (groups.empty() ? "\n" : ",group\n"));
  const auto extra_cell = [&](std::size_t track, int frame) -> std::string {
    if (extra.name.empty()) return {};
    const auto value = extra.by_track[track].find(frame);
    return value != extra.by_track[track].end() ? fmt::format(",{:.3f}", value->second) : ",";
  };
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const std::string id = csv_text(queries[i].id);
    const std::string group = groups.empty() ? "" : ',' + csv_text(groups[i]);
    for (int frame = tracks[i]->frames().begin; frame < tracks[i]->frames().end; ++frame) {
      const TrackSample* sample = tracks[i]->at(frame);
      if (sample == nullptr) continue;
      file.write(
          fmt::format("{},{},{},{},{},{:.3f}{},{},{}{}\n", id, frame, sample->x, sample->y, sample->visible,
                      sample->confidence, extra_cell(i, frame),
                      frame < std::ssize(frame_seconds) ? fmt::format("{:.6f}", frame_seconds[frame]) : "",
                      source_of(queries[i], frame), group));
    }
  }
}

}  // namespace phaselens
