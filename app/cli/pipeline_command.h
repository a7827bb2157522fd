#pragma once

#include <optional>

#include "app/cli/command_recording.h"
#include "core/formats/json_output.h"
#include "core/run/overlays.h"

namespace phaselens {

// What every command that runs a pipeline takes. Empty paths mean no such output.
struct PipelineFlags {
  std::string input;
  // Where the input was found from a path that the user gave: what else was, and whether it is depth itself.
  std::string found;
  bool input_is_depth = false;
  std::string device = "auto";
  std::string frames;
  int repeat = 1;
  Settings settings{pipeline_spec()};
  std::string timings;
  std::string spans;
  std::string summary;
  std::string record;
  std::string render;
  bool try_fixes = false;
  std::string sweep;
  std::vector<std::string> sweep_devices;
  LiveLimits live;
  std::stop_token stop;
};

// "A:B", where either may be left out. Nothing if the text is no such range.
std::optional<FrameRange> parse_frame_range(std::string_view text);

// Opens a clip with a progress line.
std::shared_ptr<const Clip> open_with_progress(const std::string& path, const std::stop_token& stop,
                                               OpenOptions options = {});

// The shared course of such a command. The clock starts on construction, so start-up is in the first step.
class PipelineCommand {
 public:
  // What the command makes of the frames that were done. They lead the stages' reports, and are kept with
  // them.
  using OwnReports = std::function<std::vector<StageReport>(FrameRange)>;

  // The command's own files are named so that no output replaces an input.
  PipelineCommand(Runner& runner, const PipelineFlags& flags, std::vector<std::string> own_inputs,
                  std::vector<std::string> own_outputs);

  const Clip& input() const { return *clip_; }
  const ClipInfo& clip() const { return clip_->info(); }
  // The command adds its stages and queries. After a run on a live source, the frames are those that came.
  Setup& setup() { return setup_; }
  Recorder& recorder() { return recorder_; }
  Runner& runner() { return runner_; }
  const std::stop_token& stop() const { return flags_.stop; }
  PointExtras& point_extras() { return extras_; }
  // With their edits.
  const std::vector<Track>& tracks() const { return tracks_; }

  void send_output(const std::string& stage, const std::string& path) { stage_outputs_[stage] = path; }
  void send_raw_outputs(const std::string& stage, const std::string& path) { raw_outputs_[stage] = path; }

  // Runs the setup once for each repeat. A live run that ends or is interrupted keeps what it has.
  // False if a sweep was asked for, and has been run and printed instead.
  [[nodiscard]] bool run(const std::string& progress_label, std::function<void(const Frame&)> on_frame = {},
                         const OwnReports& own_reports = {});

  // Writes the shared outputs and prints the report, after the command's own lines.
  void finish(const std::string& own_lines = {});

 private:
  void add_reports(RunOutcome& outcome, const OwnReports& own_reports);
  void render();

  Runner& runner_;
  const PipelineFlags& flags_;
  std::vector<std::string> outputs_;
  std::map<std::string, std::string> stage_outputs_;
  std::map<std::string, std::string> raw_outputs_;
  Recorder recorder_;
  std::optional<OutputFile> timings_;
  std::optional<OutputFile> spans_;
  std::optional<OutputFile> summary_;
  std::shared_ptr<const Clip> clip_;
  std::optional<CommandRecording> recording_;
  Setup setup_;
  PointExtras extras_;
  std::vector<Track> tracks_;
  std::vector<StageReport> reports_;
  std::optional<OverlayVideo> video_;
};

}  // namespace phaselens
