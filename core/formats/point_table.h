#pragma once

#include "core/base/tracks.h"

// What the readers behind point_files.h have in common. All throw Error, naming the file.

namespace phaselens {

enum class PointOrder : std::uint8_t { unknown, txy, tyx };

// One point on one frame. A position that is left out is NaN.
struct PointRow {
  std::string id;
  int frame = 0;
  TrackSample sample;
  int line = 0;  // 0 in an array
};

struct PointTable {
  std::vector<PointRow> rows;
  bool has_frames = true;
  // Whether it is of a kind that follows its points, even if it has one frame of them.
  bool is_of_tracks = false;
  // Rows of (t,x,y) or (t,y,x), read as the first.
  bool is_unordered = false;
  std::vector<std::string> notes = {};
};

// Our own tables, and those of DeepLabCut, ImageJ, TrackMate and trackpy.
PointTable read_point_csv(const std::string& path, bool needs_tracks);

// .npy and .npz. An archive with both gives its queries, unless tracks are needed.
PointTable read_point_arrays(const std::string& path, bool needs_tracks, int clip_frames);

}  // namespace phaselens
