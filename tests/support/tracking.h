#pragma once

#include <climits>
#include <cmath>

#include "core/base/memory_source.h"
#include "core/formats/point_files.h"
#include "core/media/clip.h"
#include "core/ops/track/compute/track_metrics.h"
#include "core/ops/track/compute/track_stage.h"
#include "tests/support/files.h"

namespace phaselens::test {

inline std::vector<Track> track(Backend& backend, std::vector<Frame> frames, std::span<const Query> queries,
                                TrackSettings settings, int threads = 0) {
  MemorySource source(std::move(frames));
  Recorder recorder;
  return track_queries(source, backend, queries, source.info().all_frames(), settings, {}, recorder,
                       {.threads = threads});
}

inline float distance(const TrackSample& sample, const Anchor& truth) {
  return std::hypot(sample.x - truth.x, sample.y - truth.y);
}

// In percent. The name is a folder of the real data.
inline double jaccard_on_real_clip(Backend& backend, const std::string& name, TrackMethod method,
                                   int most_frames = INT_MAX) {
  const std::string folder = real_data(name);
  const auto clip = open_clip(folder + "/video.mp4");
  const ClipInfo& info = clip->info();
  const FrameRange frames{0, std::min(info.all_frames().end, most_frames)};
  std::vector<Query> queries = read_queries(folder + "/queries.csv", info, info.all_frames()).points;
  std::erase_if(queries, [&](const Query& query) { return !frames.contains(query.at.frame); });
  Recorder recorder;
  const std::vector<Track> tracks =
      track_queries(*clip->make_reader(0), backend, queries, frames, {method}, {}, recorder);
  const std::vector<NamedTrack> truth = read_tracks(folder + "/truth.csv", info).points;
  return 100 *
         score_tracks(queries, pointers_to(tracks), truth, info.size, frames).metrics.value().average_jaccard;
}

}  // namespace phaselens::test
