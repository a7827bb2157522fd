#include "ui/model/reference.h"

#include "core/base/error.h"

namespace phaselens::ui {

void Reference::score(std::span<const PointSet::Point> points, Size picture, FrameRange frames) {
  std::vector<Query> queries(points.size());
  std::ranges::transform(points, queries.begin(), &PointSet::Point::query);
  const std::vector<const NamedTrack*> partners = pair_by_id(queries, *tracks);
  matches.clear();
  std::vector<Query> finished;
  std::vector<const Track*> finished_tracks;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const PointSet::Point& point = points[i];
    if (partners[i] != nullptr) matches[point.key] = {partners[i]};
    if (!point.is_complete) continue;
    finished.push_back(point.query);
    finished_tracks.push_back(&point.track);
    if (partners[i] == nullptr) continue;
    TrackScorer scorer(picture, frames);
    scorer.add(point.query.at.frame, point.track, partners[i]->track, point.query.corrections);
    matches[point.key].metrics = scorer.metrics();
  }
  scores = score_tracks(finished, finished_tracks, *tracks, picture, frames);
}

Reference restore_reference(Recording& recording, const ClipInfo& clip) {
  const auto& [path, reading] = recording.setup.truth;
  if (path.empty()) return {};
  const auto saved = std::ranges::find(recording.setup.files, path, &SavedFile::path);
  const std::optional<SavedFile> now =
      saved != recording.setup.files.end() ? locate_file(*saved, recording.path) : std::nullopt;
  Reference reference{QString::fromStdString(now ? now->path : path), nullptr, reading};
  if (now && now->fingerprint != saved->fingerprint)
    recording.warnings.push_back(now->path + ": it has changed since it was recorded.");
  try {
    reference.tracks = std::make_shared<const std::vector<NamedTrack>>(
        read_tracks(reference.path.toStdString(), clip, reading).points);
  } catch (const Error& error) {
    recording.warnings.push_back(std::string("The tracks are not scored against their truth. ") +
                                 error.what());
  }
  return reference;
}

}  // namespace phaselens::ui
