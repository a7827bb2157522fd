#pragma once

#include <array>

#include "core/formats/point_table.h"

// Queries and tracks from a table, a .npy or a .npz. Failures throw Error, naming the file and the cause.

namespace phaselens {

enum class PointUnits : std::uint8_t { unknown, pixels, fractions };

// What the user has said about a file that can be read in two ways.
struct PointReading {
  PointOrder order = PointOrder::unknown;
  PointUnits units = PointUnits::unknown;
};

// Something that the file does not settle. The likelier answer, which is the first, was taken.
struct PointDoubt {
  struct Answer {
    std::string title;  // "(t,x,y), as CoTracker has it"
    std::string flag;   // "--point-order txy"
    PointReading reading;
  };

  std::string cause;  // names the file
  std::array<Answer, 2> answers;
};

template <class Point>
struct PointFile {
  std::vector<Point> points;
  // What was skipped or worked out, in sentences that name the file.
  std::vector<std::string> notes = {};
  std::vector<PointDoubt> doubts = {};
};

// Each query lies in the picture and in `frames`. Where the file follows its points, each one's query is its
// first sighting there. Without ids, rows count from 0.
PointFile<Query> read_queries(const std::string& path, const ClipInfo& clip, FrameRange frames,
                              PointReading reading = {});

PointFile<NamedTrack> read_tracks(const std::string& path, const ClipInfo& clip, PointReading reading = {});

}  // namespace phaselens
