#include "app/cli/pipeline_command.h"

#include <fmt/core.h>

#include <charconv>
#include <limits>

#include "app/cli/experiments.h"
#include "app/cli/terminal.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/file_names.h"
#include "core/formats/profile_csv.h"
#include "core/formats/text_report.h"
#include "core/ops/track/task/track_drawing.h"

namespace phaselens {
namespace {

bool parse_frame(std::string_view text, int& frame) {
  if (text.empty()) return true;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), frame);
  return error == std::errc() && end == text.data() + text.size() && frame >= 0;
}

FrameRange choose_frames(const std::string& text, const ClipInfo& clip) {
  if (text.empty()) return clip.all_frames();
  const FrameRange asked = parse_frame_range(text).value();
  if (asked.begin >= clip.frames) {
    throw Error(fmt::format("{}: --frames {} starts past the end; it has {}.", clip.path, text,
                            counted(clip.frames, "frame")));
  }
  return {asked.begin, std::min(asked.end, clip.frames)};
}

}  // namespace

std::optional<FrameRange> parse_frame_range(std::string_view text) {
  const std::size_t colon = text.find(':');
  FrameRange range{0, std::numeric_limits<int>::max()};
  const bool is_range = colon != std::string_view::npos && parse_frame(text.substr(0, colon), range.begin) &&
                        parse_frame(text.substr(colon + 1), range.end) && range.count() > 0;
  return is_range ? std::optional(range) : std::nullopt;
}

std::shared_ptr<const Clip> open_with_progress(const std::string& path, const std::stop_token& stop,
                                               OpenOptions options) {
  ProgressLine progress("Counting frames");
  options.stop = stop;
  options.on_progress = [&](double fraction) { progress.show(fraction); };
  return open_clip(path, options);
}

PipelineCommand::PipelineCommand(Runner& runner, const PipelineFlags& flags,
                                 std::vector<std::string> own_inputs, std::vector<std::string> own_outputs)
    : runner_(runner),
      flags_(flags),
      outputs_(std::move(own_outputs)),
      recorder_(PipelineParams::from(flags.settings).warmup) {
  outputs_.insert(outputs_.end(), {flags.timings, flags.spans, flags.summary, flags.record, flags.render});
  require_distinct(outputs_, own_inputs);
  require_distinct(outputs_, {&flags.input, 1});
  if (!flags.sweep.empty() &&
      std::ranges::any_of(outputs_, [](const std::string& path) { return !path.empty(); }))
    throw Error("--sweep only prints its curves. Leave out the output files.");
  require_ending_suits(flags.timings, FileFormat::csv);
  require_ending_suits(flags.spans, FileFormat::csv);
  require_ending_suits(flags.summary, FileFormat::json);
  if (!flags.record.empty()) recording_.emplace(flags.record, std::move(own_inputs), recorder_);
  if (!flags.timings.empty()) timings_.emplace(flags.timings);
  if (!flags.spans.empty()) spans_.emplace(flags.spans);
  if (!flags.summary.empty()) summary_.emplace(flags.summary);
  {
    const ScopedSpan span(recorder_, {Phase::setup, "input", "open and index"});
    clip_ = open_with_progress(flags.input, flags.stop,
                               {.live = flags.live,
                                .grey_range = {flags.settings.real("black"), flags.settings.real("white")},
                                .is_depth = flags.input_is_depth});
  }
  require_distinct(outputs_, clip_->files());
  if (clip().is_live && (!flags.render.empty() || flags.repeat > 1 || flags.try_fixes)) {
    throw Error(clip().path +
                ": a live stream passes only once. Leave out --render, --repeat and --try-fixes, or record "
                "it first.");
  }
  setup_.device = flags.device;
  setup_.frames = choose_frames(flags.frames, clip());
  setup_.pipeline = flags.settings;
  if (!flags.render.empty()) video_.emplace(flags.render, *clip_);
}

bool PipelineCommand::run(const std::string& progress_label, std::function<void(const Frame&)> on_frame,
                          const OwnReports& own_reports) {
  if (!flags_.sweep.empty()) {
    print_sweep(runner_, flags_, *clip_, setup_);
    return false;
  }
  const FrameRange frames = setup_.frames;
  tracks_ =
      empty_tracks(setup_.queries.size(), clip().is_live ? FrameRange{frames.begin, frames.begin} : frames);
  const auto keep = [this](int query, int frame, const TrackSample& sample) {
    // A repeat brings the same samples again.
    if (recording_ && tracks_[query].at(frame) == nullptr) recording_->add(query, frame, sample);
    tracks_[query].set(frame, sample);
  };
  const auto prepare = [this](const std::vector<std::string>& files, const std::vector<Pass>& /*passes*/) {
    require_distinct(outputs_, files);
    if (recording_) recording_->start(*clip_, setup_, flags_.repeat, extras_);
  };
  ProgressLine progress(progress_label);
  const auto show_step = [&](std::int64_t done, std::int64_t total) {
    if (recording_) recording_->throw_if_failed();
    clip().is_live&& total >= kEndlessFrames / 2 ? progress.show_count(static_cast<int>(done))
                                                 : progress.show(static_cast<double>(done) / total);
  };
  RunOutcome outcome;
  try {
    outcome = runner_.run({.clip = *clip_,
                           .setup = setup_,
                           .stop = flags_.stop,
                           .recorder = &recorder_,
                           .outputs = stage_outputs_,
                           .raw_outputs = raw_outputs_,
                           .repeats = flags_.repeat,
                           .ends_with_stream = true},
                          {.on_ready = prepare,
                           .on_step = show_step,
                           .on_sample = keep,
                           .on_frame = std::move(on_frame),
                           .add_reports = [&](RunOutcome& done) { add_reports(done, own_reports); }});
  } catch (const Cancelled&) {
    if (recording_) recording_->close_as_fragment();
    throw;
  }
  if (recording_) recording_->finish();
  setup_.device = outcome.device;
  setup_.frames = outcome.frames;
  reports_ = std::move(outcome.reports);
  return true;
}

void PipelineCommand::add_reports(RunOutcome& outcome, const OwnReports& own_reports) {
  for (std::size_t i = 0; i < extras_.edits.size(); ++i) tracks_[i] = extras_.edits[i].apply(tracks_[i]);
  if (own_reports) {
    const std::vector<StageReport> own = own_reports(outcome.frames);
    outcome.reports.insert(outcome.reports.begin(), own.begin(), own.end());
  }
  if (!clip().is_live) return;
  const LiveCounts counts = clip_->live_counts();
  outcome.reports.push_back(
      {.figures = {{"dropped_frames", "Dropped frames", static_cast<double>(counts.dropped_frames),
                    std::to_string(counts.dropped_frames)},
                   {"reconnections", "Reconnections", static_cast<double>(counts.reconnections),
                    std::to_string(counts.reconnections)}},
       .stage = "live"});
}

void PipelineCommand::render() {
  ProgressLine line("Rendering");
  const std::vector<const Track*> tracks = pointers_to(tracks_);
  render_video(runner_, *video_, *clip_, setup_, draw_over_video(setup_.queries, tracks, extras_.edits),
               line.watch(flags_.stop));
}

void PipelineCommand::finish(const std::string& own_lines) {
  const Profile profile = recorder_.finish();
  Summary summary = Analysis(profile).summary();
  std::string length = counted(clip().frames, "frame");
  if (clip().is_live) {
    const LiveCounts counts = clip_->live_counts();
    length = fmt::format("live; {} dropped, {}", counted(counts.dropped_frames, "frame"),
                         counted(counts.reconnections, "reconnection"));
  }
  for (const StageReport& report : reports_) {
    for (const std::string& warning : report.warnings) print_warning(warning);
  }
  const TriedFixes tried =
      flags_.try_fixes ? try_fixes(runner_, *clip_, setup_, summary, flags_.stop) : TriedFixes();
  const std::array runs{ListedRun{&profile, name_run(0, kCommandLineRun, profile.device.id)}};
  if (timings_) write_timings_csv(*timings_, runs);
  if (spans_) write_spans_csv(*spans_, runs);
  if (summary_) summary_->write(summary_json(summary, tried.fixes));
  for (std::optional<OutputFile>* file : {&timings_, &spans_, &summary_}) {
    if (*file) (*file)->commit();
  }
  if (video_) render();
  for (const std::string& warning : clip_->warnings()) print_warning(warning);
  std::string reading = flags_.found.empty() ? "" : fmt::format("Found    {}\n", flags_.found);
  if (const std::optional<GreyRange> range = clip_->grey_range())
    reading += fmt::format("Grey     {}; --black and --white set that\n", describe_range(*range));
  const bool is_piped = std::ranges::count(outputs_, kStandardOutput) > 0;
  print_text(fmt::format("Input    {}: {}x{}, {}\n{}{}{}", clip().path, clip().size.width, clip().size.height,
                         length, reading + own_lines, text_report(summary), tried.text),
             is_piped ? stderr : stdout);
}

}  // namespace phaselens
