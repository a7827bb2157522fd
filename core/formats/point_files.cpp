#include "core/formats/point_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/foreign_format.h"
#include "core/formats/npz.h"

namespace phaselens {
namespace {

bool has_position(const PointRow& row) { return !std::isnan(row.sample.x + row.sample.y); }

[[noreturn]] void fail(const std::string& path, const PointRow& row, std::string_view cause) {
  throw Error(fmt::format("{}{}: {}.", path, row.line > 0 ? fmt::format(", line {}", row.line) : "", cause));
}

// Some trackers let a point stray a little outside the picture.
bool looks_like_fractions(const PointTable& table, Size picture) {
  bool has_fraction = false;
  for (const PointRow& row : table.rows) {
    if (!has_position(row) || !row.sample.visible) continue;
    if (std::max(row.sample.x, row.sample.y) > 1.05F) return false;
    has_fraction =
        has_fraction || row.sample.x != std::floor(row.sample.x) || row.sample.y != std::floor(row.sample.y);
  }
  return has_fraction && std::min(picture.width, picture.height) > 2;
}

// Brings the rows to (x,y) in pixels.
template <class Point>
void settle(const std::string& path, const ClipInfo& clip, PointReading reading, PointTable& table,
            PointFile<Point>& file) {
  const bool is_fractions = reading.units == PointUnits::unknown ? looks_like_fractions(table, clip.size)
                                                                 : reading.units == PointUnits::fractions;
  if (is_fractions && reading.units == PointUnits::unknown) {
    file.doubts.push_back(
        {path + ": all its coordinates lie between 0 and 1",
         {{{"fractions of the picture", "--point-units fractions", {reading.order, PointUnits::fractions}},
           {"pixels", "--point-units pixels", {reading.order, PointUnits::pixels}}}}});
  }
  bool is_swapped = table.is_unordered && reading.order == PointOrder::tyx;
  if (table.is_unordered && reading.order == PointOrder::unknown) {
    const auto fits = [&](bool swaps) {
      return std::ranges::all_of(table.rows, [&](const PointRow& row) {
        return swaps ? clip.contains(row.sample.y, row.sample.x) : clip.contains(row.sample.x, row.sample.y);
      });
    };
    is_swapped = !fits(false) && fits(true);
    if (fits(false) && fits(true)) {
      file.doubts.push_back(
          {path + ": it does not say which of its columns is x",
           {{{"(t,x,y), as CoTracker has them", "--point-order txy", {PointOrder::txy, reading.units}},
             {"(t,y,x), as TAPIR has them", "--point-order tyx", {PointOrder::tyx, reading.units}}}}});
    } else {
      file.notes.push_back(fmt::format("{}: read as {}, since as {} it does not fit the picture.", path,
                                       is_swapped ? "(t,y,x)" : "(t,x,y)",
                                       is_swapped ? "(t,x,y)" : "(t,y,x)"));
    }
  }
  for (PointRow& row : table.rows) {
    if (is_swapped) std::swap(row.sample.x, row.sample.y);
    if (!is_fractions) continue;
    row.sample.x *= static_cast<float>(clip.size.width);
    row.sample.y *= static_cast<float>(clip.size.height);
  }
}

template <class Point>
PointTable read_table(const std::string& path, const ClipInfo& clip, PointReading reading,
                      PointFile<Point>& file) {
  constexpr bool kNeedsTracks = std::is_same_v<Point, NamedTrack>;
  const bool is_array = read_file_start(path, 6) == "\x93NUMPY" || is_npz_file(path);
  if (!is_array) refuse_if_foreign(path, "Save the points as CSV, .npy or .npz.");
  PointTable table =
      is_array ? read_point_arrays(path, kNeedsTracks, clip.frames) : read_point_csv(path, kNeedsTracks);
  file.notes = std::move(table.notes);
  settle(path, clip, reading, table, file);
  return table;
}

// The rows of each id, with the ids in the order in which they first appear.
std::vector<std::vector<const PointRow*>> group_by_id(const std::string& path, const PointTable& table) {
  std::vector<std::vector<const PointRow*>> groups;
  std::unordered_map<std::string_view, std::size_t> group_of_id;
  for (const PointRow& row : table.rows) {
    const auto [entry, is_new] = group_of_id.emplace(row.id, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(&row);
  }
  if (groups.size() > kMaxPoints)
    throw Error(fmt::format("{}: more than {} points. Split it.", path, kMaxPoints));
  for (std::vector<const PointRow*>& rows : groups) {
    std::ranges::stable_sort(rows, {}, &PointRow::frame);
    const auto twice = std::ranges::adjacent_find(rows, {}, &PointRow::frame);
    if (twice == rows.end()) continue;
    const PointRow& first = **twice;
    fail(path, *twice[1],
         fmt::format("a second row for '{}' on frame {}{}. Give each point its own id", first.id, first.frame,
                     first.line > 0 ? fmt::format(", after line {}", first.line) : ""));
  }
  return groups;
}

Anchor anchor_of(const PointRow& row) { return {row.frame, row.sample.x, row.sample.y}; }

}  // namespace

PointFile<Query> read_queries(const std::string& path, const ClipInfo& clip, FrameRange frames,
                              PointReading reading) {
  PointFile<Query> file;
  PointTable table = read_table(path, clip, reading, file);
  for (PointRow& row : table.rows) row.frame = table.has_frames ? row.frame : frames.begin;
  const auto groups = group_by_id(path, table);
  const bool follows_points = table.is_of_tracks || groups.size() < table.rows.size();
  for (const std::vector<const PointRow*>& rows : groups) {
    const auto first = std::ranges::find_if(rows, [&](const PointRow* row) {
      return !follows_points ||
             (has_position(*row) && row->sample.visible && validate(anchor_of(*row), clip, frames).empty());
    });
    if (first == rows.end()) continue;
    const PointRow& row = **first;
    const std::string problem =
        has_position(row) ? validate(anchor_of(row), clip, frames) : "it has no position";
    if (!problem.empty()) fail(path, row, fmt::format("query '{}': {}. Move or remove it", row.id, problem));
    file.points.push_back({row.id, anchor_of(row)});
  }
  if (file.points.empty()) {
    throw Error(
        fmt::format("{}: none of its points is seen inside the {}x{} picture on frames {} to {}. Check that "
                    "it belongs to {}.",
                    path, clip.size.width, clip.size.height, frames.begin, frames.end - 1, clip.path));
  }
  if (groups.size() < table.rows.size()) {
    file.notes.push_back(
        fmt::format("{}: it follows its points, so each one's first sighting is its query; skipped: {}.",
                    path, counted(std::ssize(table.rows) - std::ssize(file.points), "other row")));
  }
  if (file.points.size() < groups.size()) {
    file.notes.push_back(fmt::format("{}: left out, being never seen in the picture on frames {} to {}: {}.",
                                     path, frames.begin, frames.end - 1,
                                     counted(std::ssize(groups) - std::ssize(file.points), "point")));
  }
  return file;
}

PointFile<NamedTrack> read_tracks(const std::string& path, const ClipInfo& clip, PointReading reading) {
  PointFile<NamedTrack> file;
  PointTable table = read_table(path, clip, reading, file);
  const PointRow first = table.rows.front();
  const auto is_outside = [&](const PointRow& row) { return !clip.all_frames().contains(row.frame); };
  if (const auto skipped = std::erase_if(table.rows, is_outside); table.rows.empty()) {
    fail(path, first,
         fmt::format("{}. Check that these tracks belong to {}",
                     validate({first.frame, 0, 0}, clip, clip.all_frames()), clip.path));
  } else if (skipped > 0) {
    file.notes.push_back(fmt::format("{}: skipped, being outside the {} of {}: {}.", path,
                                     counted(clip.frames, "frame"), clip.path,
                                     counted(static_cast<std::int64_t>(skipped), "row")));
  }
  for (const std::vector<const PointRow*>& rows : group_by_id(path, table)) {
    Track track({rows.front()->frame, rows.back()->frame + 1});
    for (const PointRow* row : rows) track.set(row->frame, row->sample);
    file.points.push_back({rows.front()->id, std::move(track)});
  }
  return file;
}

}  // namespace phaselens
