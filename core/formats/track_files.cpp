#include "core/formats/track_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/formats/csv_table.h"
#include "core/formats/file_names.h"
#include "core/formats/npz.h"
#include "core/formats/points_csv.h"

namespace phaselens {
namespace {

// Empty if no point is in one.
std::vector<std::string> groups_of(const TrackTable& table) {
  std::vector<std::string> groups(table.edits.size());
  std::ranges::transform(table.edits, groups.begin(), &TrackEdits::group);
  return std::ranges::all_of(groups, &std::string::empty) ? std::vector<std::string>() : groups;
}

// TAP-Vid's query lies in its array, so a track that was cut off from its own is queried where it is first
// seen.
std::array<float, 3> query_row(const Query& query, const Track& track, FrameRange frames) {
  const auto row = [&](int frame, float x, float y) {
    return std::array{static_cast<float>(frame - frames.begin), y, x};
  };
  if (track.at(query.at.frame) != nullptr) return row(query.at.frame, query.at.x, query.at.y);
  for (int frame = frames.begin; frame < frames.end; ++frame) {
    if (const TrackSample* sample = visible_at(track, frame)) return row(frame, sample->x, sample->y);
  }
  return {0, NAN, NAN};
}

struct SampleArrays {
  std::vector<float> points;
  std::vector<float> confidence;
  std::vector<std::uint8_t> occluded;
  std::vector<std::uint8_t> placed;

  void add(const Query& query, const Track& track, FrameRange frames) {
    const std::size_t first = placed.size();
    for (int frame = frames.begin; frame < frames.end; ++frame) {
      const TrackSample sample = track.at(frame) != nullptr ? *track.at(frame) : TrackSample{NAN, NAN};
      points.insert(points.end(), {sample.x, sample.y});
      confidence.push_back(sample.confidence);
      occluded.push_back(sample.visible == 0);
      placed.push_back(0);
    }
    for (const Anchor& anchor : anchors_of(query)) {
      if (track.at(anchor.frame) != nullptr) placed[first + anchor.frame - frames.begin] = 1;
    }
  }
};

std::vector<float> column_values(const TrackColumn& column, FrameRange frames) {
  std::vector<float> values;
  for (const std::map<int, float>& by_frame : column.by_track) {
    for (int frame = frames.begin; frame < frames.end; ++frame)
      values.push_back(by_frame.contains(frame) ? by_frame.at(frame) : NAN);
  }
  return values;
}

void write_tracks_npz(OutputFile& file, const TrackTable& table) {
  FrameRange frames;
  for (const Track* track : table.tracks) frames = hull(frames, track->frames());
  const std::size_t count = table.queries.size();
  const auto length = static_cast<std::size_t>(frames.count());
  SampleArrays samples;
  std::vector<float> queries;
  std::vector<std::string> ids;
  for (std::size_t i = 0; i < count; ++i) {
    samples.add(table.queries[i], *table.tracks[i], frames);
    std::ranges::copy(query_row(table.queries[i], *table.tracks[i], frames), std::back_inserter(queries));
    ids.push_back(table.queries[i].id);
  }
  std::vector<double> seconds;
  std::vector<std::int32_t> numbers;
  for (int frame = frames.begin; frame < frames.end; ++frame) {
    seconds.push_back(frame < std::ssize(table.frame_seconds) ? table.frame_seconds[frame] : NAN);
    numbers.push_back(frame);
  }
  NpzWriter archive;
  archive.add("points", "<f4", {count, length, 2}, samples.points);
  archive.add("occluded", "|b1", {count, length}, samples.occluded);
  archive.add("query_points", "<f4", {count, 3}, queries);
  archive.add("confidence", "<f4", {count, length}, samples.confidence);
  archive.add_texts("ids", ids);
  archive.add("time_s", "<f8", {length}, seconds);
  archive.add("frame_numbers", "<i4", {length}, numbers);
  archive.add("placed", "|b1", {count, length}, samples.placed);
  if (const std::vector<std::string> groups = groups_of(table); !groups.empty())
    archive.add_texts("groups", groups);
  if (!table.extra.name.empty())
    archive.add(table.extra.name, "<f4", {count, length}, column_values(table.extra, frames));
  archive.write(file);
}

}  // namespace

void require_track_ending(const std::string& path) try {
  if (file_ending(path) != ".npz") require_ending_suits(path, FileFormat::csv);
} catch (const Error&) {
  throw Error(
      fmt::format("{}: this output is CSV or a NumPy archive, not a {} file. End the name in .csv or .npz.",
                  path, file_ending(path)));
}

void write_tracks(OutputFile& file, const std::string& path, const TrackTable& table) {
  if (file_ending(path) == ".npz") {
    write_tracks_npz(file, table);
  } else {
    write_tracks_csv(file, table.queries, table.tracks, table.extra, table.frame_seconds, groups_of(table));
  }
}

void write_measurements_csv(OutputFile& file, const TrackTable& table, const TrackGauge& gauge) {
  file.write("id,frame,time_s,x,y,path,speed,unit\n");
  const auto cell = [](std::optional<double> value) { return value ? fmt::format("{:.6g}", *value) : ""; };
  const std::string unit = csv_text(gauge.scale.unit);
  for (std::size_t i = 0; i < table.queries.size(); ++i) {
    const Track& track = *table.tracks[i];
    const std::string id = csv_text(table.queries[i].id);
    double path = 0;
    for (int frame = track.frames().begin; frame < track.frames().end; ++frame) {
      const TrackSample* sample = visible_at(track, frame);
      if (sample == nullptr) continue;
      path += gauge.travel(track, {frame - 1, frame + 1}).length;
      file.write(fmt::format("{},{},{},{},{},{},{},{}\n", id, frame,
                             gauge.seconds_at ? fmt::format("{:.6f}", gauge.seconds_at(frame)) : "",
                             cell(sample->x * gauge.scale.per_x), cell(sample->y * gauge.scale.per_y),
                             cell(path), cell(gauge.speed(track, frame)), unit));
    }
  }
}

}  // namespace phaselens
