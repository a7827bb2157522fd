#include <fmt/core.h>

#include "app/cli/commands.h"
#include "core/base/text.h"
#include "core/formats/text_report.h"
#include "core/formats/track_files.h"
#include "core/ops/track/task/accuracy_report.h"

namespace phaselens {
namespace {

double visible_percent(const std::vector<Track>& tracks, FrameRange frames) {
  double visible = 0;
  for (const Track& track : tracks) {
    for (int frame = frames.begin; frame < frames.end; ++frame)
      visible += track.at(frame) != nullptr && track.at(frame)->visible;
  }
  return 100 * visible / (static_cast<double>(tracks.size()) * frames.count());
}

}  // namespace

void run_with_points(PipelineCommand& command, const Settings& settings, const std::string& truth_path,
                     const std::string& out_path, PointReading reading) {
  const ClipInfo& clip = command.clip();
  std::optional<OutputFile> out;
  require_track_ending(out_path);
  if (!out_path.empty()) out.emplace(out_path);
  std::vector<NamedTrack> truth;
  if (!truth_path.empty()) {
    const ScopedSpan span(command.recorder(), {Phase::setup, Label(settings.spec().id), "read truth"});
    truth = reported(read_tracks(truth_path, clip, reading));
    command.point_extras().truth = {truth_path, reading};
  }
  const std::vector<Query>& queries = command.setup().queries;
  const std::vector<Track>& tracks = command.tracks();
  const auto report = [&](FrameRange frames) {
    std::vector<StageReport> reports{
        {fmt::format("Tracks   {} through {} by the {} method; visible {:.0f}% of the time\n",
                     counted(std::ssize(queries), "point"), counted(frames.count(), "frame"),
                     settings.text("method"), visible_percent(tracks, frames))}};
    if (truth_path.empty()) return reports;
    StageReport& accuracy = reports.emplace_back(
        report_accuracy(score_tracks(queries, pointers_to(tracks), truth, clip.size, frames)));
    if (accuracy.figures.empty()) {
      accuracy.warnings.push_back(
          truth_path + ": nothing to score: no visible row has a query's id and comes after its frame.");
    }
    return reports;
  };
  if (!command.run("Tracking", {}, report)) return;
  const std::vector<const Track*> results = pointers_to(tracks);
  if (out) {
    write_tracks(*out, out_path,
                 {queries, results, command.point_extras().edits, command.input().frame_seconds(),
                  clip.is_live ? TrackColumn()
                               : read_under_points(command.runner(), command.input(), command.setup(),
                                                   results, {command.stop()})});
    out->commit();
  }
  command.finish();
}

}  // namespace phaselens
