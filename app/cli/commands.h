#pragma once

#include "app/cli/pipeline_command.h"
#include "app/cli/terminal.h"
#include "core/capture/record_program.h"
#include "core/formats/point_files.h"
#include "core/media/sample_files.h"
#include "core/run/box_seeds.h"

namespace phaselens {

// Each prints its result to standard output, and throws Error or Cancelled.

void devices_command(const DeviceCatalog& catalog, bool json);

// A scale of 0 is the file kind's usual one.
void probe_command(const std::string& path, double depth_scale, bool json, const std::stop_token& stop);

void sample_command(const std::string& folder, SampleOptions options);

void list_models_command(bool json);
// From the folder, unless that is empty.
void get_model_command(const std::string& name, const std::string& folder, const std::stop_token& stop);
// This process becomes the script that fetches ONNX Runtime.
[[noreturn]] void get_runtime_command(bool gpu);

void decode_command(Runner& runner, const PipelineFlags& flags, const std::string& out);

struct PointFlags {
  std::string queries;
  int grid = 0;
  int seed_interval = BoxSeeding().interval;
  std::string truth;
  PointReading reading;
};

struct StageFlags {
  const Operator& own;
  Settings settings{own.spec};
  std::string out = {};
  std::string raw_out = {};
  std::string study = {};
  PointFlags points = {};
  // Where the operator is to find its inputs.
  std::string found_at = {};
  // It follows a detector. Its points then go in the boxes, unless they are given.
  bool follows_boxes = false;
};

// Each stage after the first reads the result of the one before.
void chain_command(Runner& runner, const PipelineFlags& flags, std::span<const StageFlags> stages);

// Runs a setup that has its points, and writes, scores and reports their samples. `settings` are those of the
// stage that reads them.
void run_with_points(PipelineCommand& command, const Settings& settings, const std::string& truth_path,
                     const std::string& out_path, PointReading reading = {});

// Prints what was skipped and what was guessed, and gives the points.
template <class Point>
std::vector<Point> reported(PointFile<Point> file) {
  for (const std::string& note : file.notes) print_warning(note);
  for (const auto& [cause, answers] : file.doubts) {
    print_warning(cause + ". They are read as " + answers[0].title + "; say so with " + answers[0].flag +
                  ". For " + answers[1].title + ", give " + answers[1].flag + '.');
  }
  return std::move(file.points);
}

struct RerunFlags {
  std::string recording;
  std::string input;
  std::string out;
  // The pipeline's settings that were given, and so replace the recorded ones.
  std::vector<std::string> overridden;
  bool has_repeat = false;
};

void rerun_command(Runner& runner, PipelineFlags flags, const RerunFlags& rerun);

// What the commands on saved runs take.
struct SavedRunFlags {
  std::string file;
  std::string other_file;
  std::vector<std::string> commands;
  int run = -1;  // the main one
  bool json = false;
  std::optional<double> fail_slower;
  std::string frames;
  std::string timings;
  std::string spans;
  std::string tracks;
  std::string trace;
  std::string html;
  std::stop_token stop;
};

void report_command(const SavedRunFlags& flags);
void export_command(const SavedRunFlags& flags);
// False if the second is slower than allowed.
bool compare_command(const SavedRunFlags& flags);

bool compare_commands_command(const SavedRunFlags& flags);
// Says so on standard error if it is not.
bool is_within_limit(const Change& change, std::optional<double> percent, const std::string& before,
                     const std::string& after);

struct RecordFlags {
  RecordOptions options;
  std::string timings;
  std::string spans;
  std::string summary;
};

// Gives the program's exit status, and prints to standard error.
int record_command(const RecordFlags& flags);

void case_command(Runner& runner, const std::string& name, const std::string& device, bool json,
                  const std::stop_token& stop);

}  // namespace phaselens
