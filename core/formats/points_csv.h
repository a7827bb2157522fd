#pragma once

#include "core/base/tracks.h"
#include "core/formats/output_file.h"

namespace phaselens {

// Reads id, frame, x, y. Each query must lie in the picture and in `frames`. Without ids, rows count from 0.
std::vector<Query> read_queries_csv(const std::string& path, const ClipInfo& clip, FrameRange frames);

void write_queries_csv(OutputFile& file, std::span<const Query> queries);

// Reads id, frame, x, y, visible and confidence, the last two if present.
std::vector<NamedTrack> read_tracks_csv(const std::string& path, const ClipInfo& clip);

// A row for each known sample. `tracks` are in the order of `queries`.
void write_tracks_csv(OutputFile& file, std::span<const Query> queries, std::span<const Track* const> tracks,
                      const TrackColumn& extra = {});

}  // namespace phaselens
