// Queries and tracks as TAP-Vid, TAPIR and CoTracker keep them.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/npz.h"
#include "core/formats/point_table.h"

namespace phaselens {
namespace {

constexpr std::size_t kMostValues = 60'000'000;

struct Array {
  Array(const std::string& path, const NpyFile& file) : shape(file.shape()) {
    std::size_t count = 1;
    for (const std::size_t side : shape) count *= side;
    if (count > kMostValues) {
      throw Error(fmt::format("{}: its shape {} is too large: points may have {} million values. Split it.",
                              path, describe_shape(shape), kMostValues / 1'000'000));
    }
    values.resize(count);
    file.read(0, values);
  }

  Shape shape;
  std::vector<float> values;
};

[[noreturn]] void refuse_shape(const std::string& path, const Shape& shape, bool needs_tracks) {
  throw Error(fmt::format("{}: its shape {} is not that of {}. Save {}tracks as [N, T, 2].", path,
                          describe_shape(shape), needs_tracks ? "tracks" : "points",
                          needs_tracks ? "" : "queries as [N, 3] or [N, 2], and "));
}

// Rows of a frame and a position, or of (x,y) alone.
PointTable as_queries(const std::string& path, const Array& array, bool is_tyx) {
  const std::size_t columns = array.shape.back();
  PointTable table{.rows = {}, .has_frames = columns == 3, .is_unordered = columns == 3 && !is_tyx};
  for (std::size_t at = 0; at < array.values.size(); at += columns) {
    const float frame = columns == 3 ? array.values[at] : 0;
    if (frame != std::floor(frame) || std::abs(frame) > 1e9F) {
      throw Error(
          fmt::format("{}: row {} starts with {}, which is no frame. Save rows of (t,x,y) or (t,y,x).", path,
                      at / columns, frame));
    }
    TrackSample sample{array.values[at + columns - 2], array.values[at + columns - 1], 1, 1};
    if (is_tyx && columns == 3) std::swap(sample.x, sample.y);
    table.rows.push_back({std::to_string(at / columns), static_cast<int>(frame), sample});
  }
  if (columns == 2) table.notes.push_back(path + ": its two columns are read as (x,y), on the first frame.");
  return table;
}

// TAPIR has points first. CoTracker has frames first, in a batch of one.
PointTable as_tracks(const std::string& path, const Array& array, const std::optional<Array>& flags,
                     bool flags_hidden, int clip_frames) {
  const std::size_t outer = array.shape.end()[-3];
  const std::size_t inner = array.shape.end()[-2];
  const auto is_time = [&](std::size_t side) { return std::cmp_equal(side, clip_frames); };
  const bool is_settled = is_time(outer) != is_time(inner);
  const bool has_frames_first = is_settled ? is_time(outer) : array.shape.size() == 4;
  if (flags && flags->values.size() != outer * inner) {
    throw Error(fmt::format(
        "{}: its visibility has the shape {}, which does not go with {}. Save one for each position.", path,
        describe_shape(flags->shape), describe_shape(array.shape)));
  }
  PointTable table{.rows = {}, .is_of_tracks = true};
  for (std::size_t i = 0; i < outer * inner; ++i) {
    TrackSample sample{array.values[2 * i], array.values[2 * i + 1]};
    sample.visible =
        std::isfinite(sample.x + sample.y) && (!flags || (flags->values[i] > 0.5F) != flags_hidden);
    sample.confidence = sample.visible ? 1 : 0;
    table.rows.push_back({std::to_string(has_frames_first ? i % inner : i / inner),
                          static_cast<int>(has_frames_first ? i / inner : i % inner), sample});
  }
  if (!is_settled) {
    table.notes.push_back(fmt::format("{}: its shape {} is read as {}, then {}, then (x,y).", path,
                                      describe_shape(array.shape), has_frames_first ? "frames" : "points",
                                      has_frames_first ? "points" : "frames"));
  }
  return table;
}

bool holds_queries(const Shape& shape) {
  // OpenCV's corners are [N, 1, 2].
  const bool is_list = shape.size() == 2 || (shape.size() == 3 && (shape[0] == 1 || shape[1] == 1));
  return is_list && (shape.back() == 2 || shape.back() == 3);
}

bool holds_tracks(const Shape& shape) {
  return (shape.size() == 3 || (shape.size() == 4 && shape[0] == 1)) && shape.back() == 2;
}

std::vector<std::string> read_ids(const std::string& path, const NpzFile& archive, const std::string& name) {
  if (auto texts = archive.texts(name)) return *std::move(texts);
  std::vector<std::string> ids;
  for (const float number : Array(path, archive.array(name)).values)
    ids.push_back(fmt::format("{}", static_cast<double>(number)));
  return ids;
}

void take_ids(const std::string& path, const NpzFile& archive, PointTable& table) try {
  const std::optional<std::string> name = archive.find({"ids"});
  if (!name) return;
  const std::vector<std::string> ids = read_ids(path, archive, *name);
  for (PointRow& row : table.rows) {
    if (const std::size_t point = std::stoul(row.id); point < ids.size()) row.id = ids[point];
  }
} catch (const Error&) {
  table.notes.push_back(path + ": its ids are neither numbers nor texts, so its points are counted from 0.");
}

// An archive that holds a part of a clip says which frames those are.
void take_frame_numbers(const std::string& path, std::span<const float> numbers, PointTable& table) {
  for (PointRow& row : table.rows) {
    const float number = row.frame >= 0 && row.frame < std::ssize(numbers) ? numbers[row.frame] : NAN;
    if (number != std::floor(number) || std::abs(number) > 1e9F)
      throw Error(
          fmt::format("{}: its frame_numbers has no frame for time {}. Save one for each.", path, row.frame));
    row.frame = static_cast<int>(number);
  }
}

}  // namespace

PointTable read_point_arrays(const std::string& path, bool needs_tracks, int clip_frames) {
  const auto interpret = [&](const Array& array, bool is_tyx, const std::optional<Array>& flags,
                             bool flags_hidden) {
    const bool is_one_track = holds_tracks(array.shape) && clip_frames > 1 &&
                              std::ranges::count(array.shape.begin(), array.shape.end() - 1, clip_frames) > 0;
    if (!needs_tracks && holds_queries(array.shape) && !is_one_track) return as_queries(path, array, is_tyx);
    if (!holds_tracks(array.shape)) refuse_shape(path, array.shape, needs_tracks);
    return as_tracks(path, array, flags, flags_hidden, clip_frames);
  };
  if (!is_npz_file(path)) return interpret(Array(path, NpyFile(path)), false, {}, false);

  const NpzFile archive(path);
  std::optional<std::string> name =
      needs_tracks ? std::nullopt : archive.find({"query_points", "queries", "query"});
  if (!name)
    name = archive.find({"points", "tracks", "target_points", "pred_tracks", "trajs_2d", "trajectories"});
  if (!name && archive.names().size() == 1) name = archive.names().front();
  if (!name) {
    throw Error(fmt::format("{}: none of its arrays is named {}points or tracks; it has {}. Rename one.",
                            path, needs_tracks ? "" : "query_points, ",
                            shorten(join(archive.names(), ", "), 200)));
  }
  const std::optional<std::string> hidden = archive.find({"occluded", "occlusion", "occlusions"});
  const std::optional<std::string> flags =
      hidden ? hidden
             : archive.find({"visibility", "visible", "visibles", "pred_visibility", "visibs", "vis"});
  std::vector<float> frame_numbers;
  if (const auto numbers = archive.find({"frame_numbers"})) {
    frame_numbers = Array(path, archive.array(*numbers)).values;
    clip_frames = static_cast<int>(frame_numbers.size());
  }
  PointTable table =
      interpret(Array(path, archive.array(*name)), to_lower(*name) == "query_points",
                flags ? std::optional(Array(path, archive.array(*flags))) : std::nullopt, hidden.has_value());
  take_ids(path, archive, table);
  if (!frame_numbers.empty()) take_frame_numbers(path, frame_numbers, table);
  return table;
}

}  // namespace phaselens
