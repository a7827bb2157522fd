#pragma once

#include <span>

#include "core/base/tracks.h"
#include "core/formats/output_file.h"

namespace phaselens {

void write_queries_csv(OutputFile& file, std::span<const Query> queries);

// A row for each known sample. `tracks` are in the order of `queries`. The time of a frame
// beyond `frame_seconds` is left empty. With `groups`, in the same order, there is a column of them.
void write_tracks_csv(OutputFile& file, std::span<const Query> queries, std::span<const Track* const> tracks,
                      const TrackColumn& extra = {}, std::span<const double> frame_seconds = {},
                      std::span<const std::string> groups = {});

}  // namespace phaselens
