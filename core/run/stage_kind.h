#pragma once

#include <map>
#include <span>

#include "core/inference/network_host.h"
#include "core/media/clip.h"
#include "core/pipeline/stage.h"
#include "core/profile/plot.h"
#include "core/run/frame_result.h"

namespace phaselens {

struct StageReport {
  // For the terminal, each led by a word padded to nine columns.
  std::string lines = {};
  // These two go into the summary under the stage's id. The window shows figures beside the timings.
  std::vector<Figure> figures = {};
  std::map<std::string, std::vector<double>> per_frame = {};
  std::vector<std::string> warnings = {};
  // The stage's id, which the assembly fills in.
  std::string stage = {};
};

// All that it refers to outlives the task.
struct TaskContext {
  const Clip& clip;
  FrameRange frames;
  Recorder& recorder;
  // Where results go; the ending picks the format. Empty for nowhere.
  std::string out = {};
  // Gets each frame's result on the driving thread. Such a run is for showing, and its times are not used.
  std::function<void(FrameResult)> on_result = {};
  NetworkHost networks{recorder};
};

// A stage together with the files that it reads and writes. It may be run several times.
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
};

// All that the command line, the window and recordings know about an operator.
struct StageKind {
  // Its id is the command's name.
  const StageSpec& spec;
  std::string help;
  // How the command takes its input: "input" for a plain argument, or a flag.
  std::string input_flag = "input";
  // A setting that the command requires as a plain argument, ahead of the input.
  std::string leading_setting = {};
  std::string out_help;
  // What the window offers to export of the frame on show.
  std::vector<OutputFormat> outputs = {};
  std::vector<Study> studies = {};
  // Throws Error if the settings do not suit the clip. The window calls it for every picture, so it is quick.
  std::unique_ptr<StageTask> (*make_task)(const Settings&, const TaskContext&) = nullptr;
};

// Every stage but tracking, whose points are edited and kept apart. In the window's order.
std::span<const StageKind* const> stage_kinds();

// Null if there is none.
const StageKind* find_stage_kind(std::string_view id);

}  // namespace phaselens
