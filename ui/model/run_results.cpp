#include "ui/model/run_results.h"

#include <set>

#include "core/ops/track/task/accuracy_report.h"

namespace phaselens::ui {
namespace {

constexpr std::size_t kMostKeptBytes = 128 << 20;

std::size_t bytes_of(const RunTracks& kept) {
  std::size_t samples = 0;
  for (const Track& track : kept.tracks) samples += track.frames().count();
  return samples * sizeof(TrackSample);
}

// A run from a file has only its description.
Setup setup_from(const RunDescription& description, Recording origin, const Registry& registry) {
  origin.setup.stages.clear();
  for (const auto& [stage, values] : description.settings)
    origin.setup.stages.push_back({stage, true, values});
  return restore(origin, registry).setup;
}

std::shared_ptr<const RunTracks> track_again(Runner& runner, const Clip& clip, const Setup& setup,
                                             const Progress& progress) {
  auto made = std::make_shared<RunTracks>(setup.queries,
                                          empty_tracks(setup.queries.size(), clip.info().all_frames()));
  runner.run({clip, setup, Purpose::export_file, progress.stop},
             {.on_step = [&](std::int64_t done,
                             std::int64_t total) { progress.report(static_cast<double>(done) / total); },
              .on_sample = [&](int query, int frame,
                               const TrackSample& sample) { made->tracks[query].set(frame, sample); }});
  return made;
}

}  // namespace

TrackArchive::TrackArchive(Workspace& workspace) : workspace_(workspace) {
  connect(&workspace.log(), &RunLog::finished, this, &TrackArchive::keep);
  connect(&workspace.log(), &RunLog::dropped, this, [this](int id) { by_run_.erase(id); });
  connect(&workspace, &Workspace::clip_changed, this, [this] { by_run_.clear(); });
}

std::shared_ptr<const RunTracks> TrackArchive::find(int run_id) const {
  const auto kept = by_run_.find(run_id);
  return kept != by_run_.end() ? kept->second : nullptr;
}

void TrackArchive::keep(int run_id) {
  const RunRecord& run = *std::ranges::find(workspace_.log().runs(), run_id, &RunRecord::id);
  if (!run.setup || run.setup->queries.empty() || run.is_playback) return;
  std::set<std::string_view> ids;
  for (const Query& query : run.setup->queries) ids.insert(query.id);
  auto kept = std::make_shared<RunTracks>();
  for (const PointSet::Point& point : workspace_.points().points()) {
    if (!ids.contains(point.query.id)) continue;
    kept->queries.push_back(point.query);
    kept->tracks.push_back(point.tracked());
  }
  // A point that was renamed or removed meanwhile is not found.
  if (kept->queries.size() != ids.size()) return;
  by_run_[run_id] = kept;
  std::size_t bytes = 0;
  for (const auto& [id, each] : by_run_) bytes += bytes_of(*each);
  for (; bytes > kMostKeptBytes; by_run_.erase(by_run_.begin())) bytes -= bytes_of(*by_run_.begin()->second);
}

std::function<RunResults(const Progress&)> gather_results(Workspace& workspace, const TrackArchive& archive,
                                                          int run_index) {
  const RunRecord& run = workspace.log().runs().at(run_index);
  const RunResults known{.name = workspace.log().label_of(run_index), .tracks = archive.find(run.id)};
  return [known, description = run.summary.description, own = run.setup, now = workspace.setup(),
          origin = workspace.origin(), truth = workspace.reference().tracks, &runner = workspace.runner(),
          clip = workspace.player().is_live() ? nullptr : workspace.clip()](const Progress& progress) {
    RunResults results = known;
    if (description) results.reports = description->reports;
    if (!clip || (!own && !description)) return results;
    const Registry& registry = runner.registry();
    const auto reads_points = [&](const Settings& stage) { return registry.of(stage).reads_points; };
    Setup setup = own ? *own : setup_from(*description, origin, registry);
    const auto tracker = std::ranges::find_if(setup.stages, reads_points);
    if (!own) {
      setup.device = now.device;
      setup.frames = now.frames;
      setup.queries = description->points > 0 ? now.queries : std::vector<Query>();
    }
    if (!results.tracks && tracker != setup.stages.end() && !setup.queries.empty()) {
      results.tracks = track_again(runner, *clip, setup.leading_to(tracker->spec().id), progress);
      if (!own) {
        results.caveats.push_back(
            results.name.toStdString() +
            " is from a file, so the points as they are now were tracked with its settings.");
      }
    }
    if (results.tracks && truth) {
      std::erase_if(results.reports,
                    [](const StageReport& report) { return report.stage == kAccuracyReport; });
      results.reports.push_back(
          report_accuracy(score_tracks(results.tracks->queries, pointers_to(results.tracks->tracks), *truth,
                                       clip->info().size, setup.frames)));
    }
    std::erase_if(setup.stages, reads_points);
    setup.queries.clear();
    results.shown = std::move(setup);
    return results;
  };
}

}  // namespace phaselens::ui
