#include <fmt/core.h>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "core/formats/points_csv.h"
#include "core/formats/text_report.h"
#include "core/ops/track/compute/track_metrics.h"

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
                     const std::string& out_path) {
  const ClipInfo& clip = command.clip();
  std::optional<OutputFile> out;
  if (!out_path.empty()) out.emplace(out_path);
  std::vector<NamedTrack> truth;
  if (!truth_path.empty()) {
    const ScopedSpan span(command.recorder(), {Phase::setup, Label(settings.spec().id), "read truth"});
    truth = read_tracks_csv(truth_path, clip);
  }
  if (!command.run("Tracking")) return;
  const FrameRange frames = command.setup().frames;
  const std::vector<Query>& queries = command.setup().queries;
  const std::vector<Track>& tracks = command.tracks();
  const std::vector<const Track*> results = pointers_to(tracks);
  if (out) {
    write_tracks_csv(*out, queries, results,
                     clip.is_live ? TrackColumn()
                                  : read_under_points(command.runner(), command.input(), command.setup(),
                                                      results, {command.stop()}));
    out->commit();
  }
  std::string lines = fmt::format("Tracks   {} through {} by the {} method; visible {:.0f}% of the time\n",
                                  counted(std::ssize(queries), "point"), counted(frames.count(), "frame"),
                                  settings.text("method"), visible_percent(tracks, frames));
  SummarySections sections;
  if (const auto metrics = score_tracks(queries, results, truth, clip.size, frames)) {
    lines += fmt::format("Accuracy {}\n", describe_metrics(*metrics));
    sections["accuracy"] = {{"average_jaccard", metrics->average_jaccard},
                            {"pts_within_avg", metrics->points_within},
                            {"occlusion_accuracy", metrics->occlusion_accuracy},
                            {"scored_rows", static_cast<double>(metrics->scored_rows)}};
  } else if (!truth.empty()) {
    print_warning(truth_path +
                  ": nothing to score: no visible row has a query's id and comes after its frame.");
  }
  command.finish(lines, sections);
}

}  // namespace phaselens
