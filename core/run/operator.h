#pragma once

#include <map>
#include <span>

#include "core/base/tracks.h"
#include "core/formats/scratch_folder.h"
#include "core/inference/network_host.h"
#include "core/media/clip.h"
#include "core/pipeline/forward_stage.h"
#include "core/profile/plot.h"
#include "core/run/frame_result.h"
#include "core/run/shared_state.h"

namespace phaselens {

enum class Purpose : std::uint8_t {
  measure,      // its times are shown, so nothing may disturb it
  preview,      // makes the pictures of the frame on show
  export_file,  // makes results to be kept or checked
};

// Gets each sample once in a repeat, on the driving thread. `query` is an index into the points.
using SampleSink = std::function<void(int query, int frame, const TrackSample& sample)>;

class StageTask;

// All that it refers to outlives the task.
struct TaskContext {
  const Clip& clip;
  FrameRange frames;
  Purpose purpose;
  Recorder& recorder;
  NetworkHost networks;
  SharedState& shared;
  // Where results go; the ending picks the format. Empty for nowhere.
  std::string out = {};
  // If set, gets each frame's result on the driving thread.
  std::function<void(FrameResult)> on_result = {};
  // The task whose result it reads; null for the source.
  StageTask* input = nullptr;
  // The settings of that stage, and of those that it reads from.
  std::vector<Settings> upstream = {};
  // Whether a later stage reads its result.
  bool is_read = false;
  // For an operator that reads points.
  std::span<const Query> points = {};
  SampleSink on_sample = {};
};

// A stage together with the files that it reads and writes. It may be run several times, and a preview
// runs it on any one of its frames.
class StageTask {
 public:
  virtual ~StageTask() = default;

  virtual Stage& stage() = 0;
  // What it reads besides the clip and the paths in its settings, such as the files in a folder.
  virtual std::vector<std::string> files() const { return {}; }
  // Completes the outputs, after the last run. A live source may have brought fewer frames than were asked.
  virtual StageReport finish(FrameRange frames_done) = 0;
};

struct StudyContext {
  const Clip& clip;
  int frame = 0;
  const Settings& settings;
  const Settings& pipeline;
  Backend& backend;
  std::stop_token stop;
  std::function<void(double)> report_progress;
};

// An experiment that belongs to one stage: a button in the window, and --study on the command line.
struct Study {
  std::string id;
  std::string title;
  Plot (*run)(const StudyContext&) = nullptr;
};

struct OutputFormat {
  std::string title;   // "Depth as 16-bit PNG"
  std::string ending;  // ".png"
  bool is_of_every_frame = false;
  // It holds the outputs of the stage's network as they are.
  bool is_raw = false;
};

// For a finding, a setting to move away from a value.
struct Cure {
  std::string finding;  // empty if it helps whatever the trouble is
  std::string setting;
  std::string from;  // empty for any value
  std::string to;
  std::string title;
};

struct Saving {
  std::string title;        // "Use the fast method"
  std::string method = {};  // the only one that it applies to; empty for all
};

// Something that can be varied, and the values to try unless others are given.
struct SweepAxis {
  std::string name;
  std::string label;
  std::vector<double> values;
  // For an operator's own axis that is no plain setting. Files that it needs go in the folder.
  void (*apply)(Settings&, double value, Size picture, const ScratchFolder&) = nullptr;
};

// What an operator has found to work on, at a path that the user gave.
struct FoundInputs {
  // What to open as the clip, and whether that is depth with no pictures.
  std::string input;
  bool is_depth = false;
  Settings settings;
  // What was found where, as a phrase.
  std::string description;
};

// All that the command line, the window and recordings know about an operator.
struct Operator {
  // Its id is the command's name.
  const StageSpec& spec;
  std::string help;
  // How the command takes its input: "input" for a plain argument, or a flag.
  std::string input_flag = "input";
  // A setting that the command requires as a plain argument, ahead of the input.
  std::string leading_setting = {};
  std::string out_help;
  // What the window offers to export, usually of the frame on show.
  std::vector<OutputFormat> outputs = {};
  std::vector<Study> studies = {};
  // The command then takes --queries or --grid, and writes the samples. Without points it does not run.
  bool reads_points = false;
  // Stages chain where one takes what another gives, such as "picture".
  std::vector<std::string> takes = {};
  std::string gives = {};
  // If set, the command takes one such path in place of its flags, and the window opens one with the stage
  // on. Nothing if the path holds no work for it. `is_asked` says that the user has named this operator.
  // Throws Error.
  std::optional<FoundInputs> (*find_inputs)(const std::string& path, bool is_asked) = nullptr;
  std::vector<Cure> cures = {};
  // Ways to compute less, at some cost to the result. They are advised, and never tried.
  std::vector<Saving> savings = {};
  std::vector<SweepAxis> sweep_axes = {};
  // Adds the methods that need more libraries than the self-test has.
  void (*add_methods)(MethodRegistry&) = nullptr;
  // Changes settings that make no sense while a clip plays.
  void (*suit_playback)(Settings&) = nullptr;
  // Throws Error if the settings do not suit the clip.
  std::unique_ptr<StageTask> (*make_task)(const Settings&, const TaskContext&) = nullptr;

  bool can_read(const Operator& earlier) const {
    return &earlier != this && std::ranges::count(takes, earlier.gives) > 0;
  }
};

}  // namespace phaselens
