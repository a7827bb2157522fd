#pragma once

#include "core/base/track_edits.h"
#include "core/base/track_measures.h"
#include "core/formats/output_file.h"

namespace phaselens {

// Finished tracks, ready to be written.
struct TrackTable {
  std::span<const Query> queries;
  // In the order of the queries, with their edits applied.
  std::span<const Track* const> tracks;
  // The same order, or empty.
  std::span<const TrackEdits> edits = {};
  // The time of a frame beyond these is not known.
  std::span<const double> frame_seconds = {};
  TrackColumn extra = {};
};

// Throws Error if the name's ending promises something other than CSV or .npz.
void require_track_ending(const std::string& path);

// As .npz in TAP-Vid's layout if `path` ends so, and otherwise as CSV.
void write_tracks(OutputFile& file, const std::string& path, const TrackTable& table);

// A row for each visible sample: its place, speed and path so far, in the gauge's unit.
void write_measurements_csv(OutputFile& file, const TrackTable& table, const TrackGauge& gauge);

}  // namespace phaselens
