// The commands that start from a recording or a trace.

#include <fmt/core.h>

#include <deque>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "core/formats/file_names.h"
#include "core/formats/html_report.h"
#include "core/formats/profile_csv.h"
#include "core/formats/text_report.h"
#include "core/formats/traces/own_trace.h"
#include "core/formats/track_files.h"
#include "core/profile/fragment.h"

namespace phaselens {
namespace {

Recording open_saved(const std::string& path, const std::stop_token& stop) {
  Recording recording = open_recording(path, ProgressLine("Reading").watch(stop));
  for (const std::string& warning : recording.warnings) print_warning(warning);
  return recording;
}

// A recording that was stopped before its first frame gives an empty profile.
const Profile& choose_run(const Recording& recording, int run) {
  static const Profile kEmpty = [] {
    Profile empty;
    mark_fragment(empty.caveats, true);
    return empty;
  }();
  if (run >= std::ssize(recording.runs)) {
    throw Error(fmt::format("{}: there is no run {}; it has {}, counted from 0.", recording.path, run,
                            counted(std::ssize(recording.runs), "run")));
  }
  return recording.runs.empty() ? kEmpty : recording.runs[run >= 0 ? run : recording.main_run()].profile;
}

const Profile& timed_run(const Recording& recording, int run) {
  const Profile& profile = choose_run(recording, run);
  if (profile.steps.empty())
    throw Error(recording.path + ": it holds no timings. Record a run that gets past its first frame.");
  return profile;
}

// From the first step on one of the frames, for as long as the steps stay on them.
TimeRange times_of(const Recording& recording, const Profile& profile, FrameRange frames) {
  const auto is_inside = [&](const Step& step) { return frames.contains(step.frame); };
  const auto first = std::ranges::find_if(profile.steps, is_inside);
  if (first == profile.steps.end())
    throw Error(recording.path + ": the run has none of those frames. Leave out --frames.");
  return {first->start, std::find_if_not(first, profile.steps.end(), is_inside)[-1].end};
}

}  // namespace

void report_command(const SavedRunFlags& flags) {
  const Recording recording = open_saved(flags.file, flags.stop);
  const Summary summary = Analysis(choose_run(recording, flags.run)).summary();
  if (flags.json) {
    fmt::print("{}", summary_json(summary));
    return;
  }
  std::string text =
      fmt::format("Input    {}\n", recording.setup.input.empty() ? flags.file : recording.setup.input);
  if (!recording.machine.empty()) text += fmt::format("Machine  {}\n", recording.machine);
  if (recording.runs.size() > 1) {
    const int run = flags.run >= 0 ? flags.run : recording.main_run();
    text += fmt::format("Runs     {}; this is run {}, {}. --run picks another\n", recording.runs.size(), run,
                        recording.runs[run].title);
  }
  print_text(text +
             (summary.frames > 0 ? text_report(summary) : "Run      a fragment; no frame was completed\n"));
}

void export_command(const SavedRunFlags& flags) {
  const Recording recording = open_saved(flags.file, flags.stop);
  std::vector<std::string> inputs = recording.sources();
  inputs.push_back(flags.file);
  require_distinct(std::array{flags.timings, flags.spans, flags.tracks, flags.trace, flags.html}, inputs);
  for (const std::string& table : {flags.timings, flags.spans}) require_ending_suits(table, FileFormat::csv);
  require_track_ending(flags.tracks);
  require_ending_suits(flags.trace, FileFormat::json);
  require_ending_suits(flags.html, FileFormat::html);
  if (!flags.tracks.empty() && recording.queries.empty())
    throw Error(flags.file + ": it holds no points. Leave out --tracks.");

  const Profile& chosen = choose_run(recording, flags.run);
  const bool takes_all = flags.run < 0 && flags.frames.empty();
  std::vector<ListedRun> runs;
  runs.reserve(recording.runs.size());
  for (const SavedRun& run : recording.runs) {
    runs.push_back({&run.profile, name_run(static_cast<int>(runs.size()), run.title, run.profile.device.id),
                    takes_all || &run.profile == &chosen});
  }
  const TimeRange times = flags.frames.empty()
                              ? TimeRange()
                              : times_of(recording, chosen, parse_frame_range(flags.frames).value());

  // None appears unless all can be written.
  std::deque<OutputFile> files;
  if (!flags.timings.empty()) write_timings_csv(files.emplace_back(flags.timings), runs, times);
  if (!flags.spans.empty()) write_spans_csv(files.emplace_back(flags.spans), runs, times);
  if (!flags.tracks.empty()) {
    write_tracks(files.emplace_back(flags.tracks), flags.tracks,
                 {recording.queries, pointers_to(recording.edited_tracks()), recording.edits,
                  recording.setup.frame_seconds});
  }
  if (!flags.trace.empty()) write_chrome_trace(files.emplace_back(flags.trace), chosen);
  if (!flags.html.empty()) files.emplace_back(flags.html).write(html_report(chosen, recording));
  for (OutputFile& file : files) file.commit();
  // A table has no place to say it.
  if (is_fragment(chosen.caveats)) print_warning(fmt::format("{}: {}", flags.file, kFragmentCaveat));
}

bool compare_command(const SavedRunFlags& flags) {
  const Recording before = open_saved(flags.file, flags.stop);
  const Recording after = open_saved(flags.other_file, flags.stop);
  const Comparison comparison = compare_runs(timed_run(before, -1), timed_run(after, -1));
  if (flags.json) {
    fmt::print("{}", comparison_json(comparison));
  } else {
    print_text(fmt::format("Before   {} on {}\nAfter    {} on {}\n\n{}", flags.file,
                           comparison.before.device.name, flags.other_file, comparison.after.device.name,
                           describe_comparison(comparison)));
  }
  return is_within_limit(comparison.change, flags.fail_slower, flags.file, flags.other_file);
}

bool is_within_limit(const Change& change, std::optional<double> percent, const std::string& before,
                     const std::string& after) {
  if (!percent || !change.is_slower_by(*percent)) return true;
  print_text(fmt::format("phaselens: {} is {:.1f}% slower than {}, and {:g}% is allowed.\n", after,
                         change.percent(), before, *percent),
             stderr);
  return false;
}

void rerun_command(Runner& runner, PipelineFlags flags, const RerunFlags& rerun) {
  const Recording recording = open_saved(rerun.recording, flags.stop);
  if (recording.setup.input.empty() || recording.setup.stages.empty())
    throw Error(rerun.recording + ": it holds timings, but no pipeline to run. Use report on it.");
  const Restored restored = restore(recording, runner.registry(), rerun.input);
  if (restored.input.empty()) {
    throw Error(fmt::format(
        "{}: its input {} cannot be found. Put that beside the recording, or name it with --input.",
        rerun.recording, recording.setup.input));
  }
  for (const std::string& warning : restored.warnings) print_warning(warning);
  Settings pipeline = restored.setup.pipeline;
  for (const std::string& name : rerun.overridden) pipeline.set(name, flags.settings.text(name));
  flags.settings = pipeline;
  flags.input = restored.input;
  if (flags.frames.empty() && restored.setup.frames.count() > 0) {
    const FrameRange frames = frames_to_track(restored.setup.queries, restored.setup.frames);
    flags.frames = fmt::format("{}:{}", frames.begin, frames.end);
  }
  if (!parse_frame_range(flags.frames)) flags.frames.clear();
  if (!rerun.has_repeat) flags.repeat = recording.setup.repeat;

  require_distinct(
      std::array{flags.timings, flags.spans, flags.summary, flags.record, flags.render, rerun.out},
      {&rerun.recording, 1});
  std::vector<std::string> inputs = recording.sources();
  for (const Settings& stage : restored.setup.stages)
    std::ranges::move(stage.files(), std::back_inserter(inputs));
  PipelineCommand command(runner, flags, inputs, {rerun.out});
  Setup& setup = command.setup();
  setup.stages = restored.setup.stages;
  setup.inputs = restored.setup.inputs;
  const auto with_points = std::ranges::find_if(
      setup.stages, [&](const Settings& stage) { return runner.registry().of(stage).reads_points; });
  if (with_points != setup.stages.end()) setup.queries = restored.setup.queries;
  for (Query& query : setup.queries) {
    std::erase_if(query.corrections,
                  [&](const Anchor& at) { return !validate(at, command.clip(), setup.frames).empty(); });
    if (const std::string problem = validate(query.at, command.clip(), setup.frames); !problem.empty())
      throw Error(fmt::format("{}: point {}: {}.", rerun.recording, query.id, problem));
  }
  if (!setup.queries.empty()) {
    command.point_extras() = {recording.edits, recording.setup.truth, recording.setup.scale};
    run_with_points(command, *with_points, {}, rerun.out);
    return;
  }
  if (!rerun.out.empty()) {
    const std::vector<const Settings*> order = running_order(setup, runner.registry());
    if (order.empty() || setup.leading_to(order.back()->spec().id).stages.size() != order.size())
      throw Error(rerun.recording + ": --out needs tracks, a single stage or a single chain. Leave it out.");
    command.send_output(order.back()->spec().id, rerun.out);
  }
  if (command.run("Running")) command.finish();
}

}  // namespace phaselens
