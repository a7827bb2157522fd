// The command line: which flags each command takes, and what the exit status means.

#include <CLI/CLI.hpp>
#include <csignal>
#include <deque>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "app/selftest/selftest.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/run/experiments/cases.h"

namespace phaselens {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;
constexpr int kInterrupted = 130;
constexpr const char* kInputHelp =
    "A video, an image, a folder of images, a .npy batch or an rtsp:// address";

void add_settings(CLI::App& command, Settings& settings, const std::string& leading = {}) {
  // Options take effect in the order they were added, so other flags override a preset.
  std::vector<std::string> presets;
  for (const Preset& preset : settings.spec().presets) presets.push_back(preset.name);
  if (!presets.empty()) {
    command
        .add_option_function<std::string>(
            "--preset", [&](const std::string& name) { settings = Settings(settings.spec(), name); },
            "Sets the flags below together")
        ->check(CLI::IsMember(presets))
        ->option_text(join(presets, "|"));
  }
  for (const Parameter& parameter : settings.spec().parameters) {
    if (parameter.name == leading) continue;
    if (parameter.type == ParameterType::flag) {
      command.add_flag_callback(
          "--" + parameter.name, [&] { settings.set(parameter.name, "on"); }, parameter.help);
      continue;
    }
    std::string values = parameter.type == ParameterType::integer ? "N" : "NUMBER";
    if (parameter.type == ParameterType::choice) values = join(parameter.choices, "|");
    if (parameter.type == ParameterType::per_channel) values = "R,G,B";
    if (parameter.type == ParameterType::strokes) values = "X,Y,R;...";
    if (parameter.type == ParameterType::file)
      values = parameter.choices.empty() ? "PATH" : "PATH|" + join(parameter.choices, "|");
    command
        .add_option_function<std::string>(
            "--" + parameter.name, [&](const std::string& text) { settings.set(parameter.name, text); },
            parameter.help)
        ->check([&](const std::string& text) { return parameter.validate(text); })
        ->type_name(values)
        ->default_str(parameter.default_value);
  }
}

// A network needs no --method beside it.
void choose_model_method(const CLI::App& command, Settings& settings) {
  const CLI::Option* model = command.get_option_no_throw("--model");
  if (model == nullptr || model->count() == 0) return;
  if (command.count("--method") > 0 && settings.text("method") != "model")
    throw CLI::ValidationError("--model", "it goes only with --method model");
  settings.set("method", "model");
}

void add_device(CLI::App& command, std::string& device, const std::string& help) {
  command.add_option("--device", device, help)->type_name("DEVICE")->check([](const std::string& name) {
    return is_device_name(name) ? "" : "'" + name + "' is not auto, cpu, cuda[:N] or opencl[:N]";
  });
}

void add_frames(CLI::App& command, std::string& frames) {
  command.add_option("--frames", frames, "Frames A up to but not including B")
      ->type_name("A:B")
      ->check([](const std::string& text) {
        return parse_frame_range(text) ? "" : "'" + text + "' is not a range such as 10:50";
      });
}

void add_pipeline_flags(CLI::App& command, PipelineFlags& flags) {
  add_device(command, flags.device, "auto, cpu, cuda[:N] or opencl[:N]. A named device never falls back");
  add_frames(command, flags.frames);
  command.add_option("--repeat", flags.repeat, "Runs it this many times")
      ->check(CLI::Range(1, 1'000'000))
      ->option_text("N");
  add_settings(command, flags.settings);
  command.add_option("--timeout", flags.live.timeout_seconds, "How long a live source may stay silent")
      ->check(CLI::Range(0.1, 3600.0))
      ->option_text("SECONDS=5");
  command
      .add_option("--reconnect", flags.live.reconnect_seconds, "How long to try to get a broken stream back")
      ->check(CLI::Range(0.0, 1e9))
      ->option_text("SECONDS=30");
  command.add_option("--timings", flags.timings, "Writes a row for each step")->type_name("CSV");
  command.add_option("--spans", flags.spans, "Writes a row for each span")->type_name("CSV");
  command.add_option("--summary", flags.summary, "Writes the report's figures")->type_name("JSON");
  command.add_option("--render", flags.render, "Writes the video with overlays drawn in")->type_name("VIDEO");
  command.add_option("--record", flags.record, "Keeps the settings, points, tracks and spans as they come")
      ->type_name("FILE.phaselens");
  command.add_flag("--try-fixes", flags.try_fixes, "Runs each finding's cure against the run as it was");
  command
      .add_option("--sweep", flags.sweep,
                  "Plots the time against points, resolution, sparsity or a setting, instead of the run")
      ->type_name("NAME[=A,B,...]")
      ->excludes("--try-fixes");
  command
      .add_option("--sweep-devices", flags.sweep_devices,
                  "The devices to sweep on. Otherwise the named one, or all")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->option_text("A,B")
      ->needs("--sweep");
}

void add_input(CLI::App& command, PipelineFlags& flags, const std::string& input_flag = "input") {
  command.add_option(input_flag, flags.input, kInputHelp)->required()->type_name("INPUT");
  add_pipeline_flags(command, flags);
}

void add_rerun(CLI::App& app, PipelineFlags& flags, RerunFlags& rerun) {
  CLI::App& command = *app.add_subcommand("run", "Run a recording's pipeline again");
  command.add_option("recording", rerun.recording, "A .phaselens file")->required()->type_name("RECORDING");
  command.add_option("--input", rerun.input, "Where its input is now, if it has moved")->type_name("INPUT");
  add_pipeline_flags(command, flags);
  command.add_option("--out", rerun.out, "Writes the tracks, or else the stage's output")->type_name("PATH");
  command.callback([&] {
    for (const Parameter& parameter : pipeline_spec().parameters) {
      if (command.count("--" + parameter.name) > 0) rerun.overridden.push_back(parameter.name);
    }
    rerun.has_repeat = command.count("--repeat") > 0;
    rerun_command(flags, rerun);
  });
}

void add_saved_run_commands(CLI::App& app, SavedRunFlags& flags, bool& passed) {
  constexpr const char* kFileHelp = "A recording, or a trace from PyTorch, Nsight Systems or ONNX Runtime";
  CLI::App& report = *app.add_subcommand("report", "Print the summary of a recording or a trace");
  CLI::App& write = *app.add_subcommand("export", "Write a recording or a trace in other forms");
  CLI::App& compare = *app.add_subcommand("compare", "Compare two runs, phase by phase and kernel by kernel");
  for (CLI::App* command : {&report, &write, &compare})
    command->add_option("file", flags.file, kFileHelp)->required()->type_name("FILE");
  for (CLI::App* command : {&report, &compare}) command->add_flag("--json", flags.json, "Prints JSON");
  for (CLI::App* command : {&report, &write}) {
    command->add_option("--run", flags.run, "Which of a window's runs, counted from 0")
        ->check(CLI::NonNegativeNumber)
        ->option_text("N");
  }
  report.callback([&] { report_command(flags); });

  add_frames(write, flags.frames);
  CLI::App& outputs = *write.add_option_group("Outputs");
  outputs.add_option("--timings", flags.timings, "A row for each step")->type_name("CSV");
  outputs.add_option("--spans", flags.spans, "A row for each span")->type_name("CSV");
  outputs.add_option("--tracks", flags.tracks, "A row for each point on each frame")->type_name("CSV");
  outputs.add_option("--trace", flags.trace, "A Chrome trace, which Perfetto opens")->type_name("JSON");
  outputs.add_option("--html", flags.html, "A report on one page")->type_name("FILE");
  outputs.require_option(1, 0);
  write.callback([&] { export_command(flags); });

  compare.add_option("other", flags.other_file, "The run after the change")->required()->type_name("FILE");
  compare
      .add_option("--fail-slower", flags.fail_slower,
                  "Exits with 1 if the second is measurably slower by more than this")
      ->check(CLI::NonNegativeNumber)
      ->option_text("PERCENT");
  compare.callback([&] { passed = compare_command(flags); });
}

void add_case(CLI::App& app, PipelineFlags& flags, std::string& name, bool& json) {
  CLI::App& command = *app.add_subcommand("case", "Measure a well-known trouble before and after its cure");
  std::vector<std::string> names(cases().size());
  std::ranges::transform(cases(), names.begin(), &Case::name);
  command.add_option("name", name, "Which one")
      ->required()
      ->check(CLI::IsMember(names))
      ->option_text(join(names, "|"));
  add_device(command, flags.device, "auto, cpu, cuda[:N] or opencl[:N]");
  command.add_flag("--json", json, "Prints both summaries as JSON");
  command.callback([&] { case_command(name, flags.device, json, flags.stop); });
}

void add_track(CLI::App& app, PipelineFlags& flags, TrackFlags& track) {
  CLI::App& command = *app.add_subcommand("track", "Track points, and time it");
  add_input(command, flags);
  CLI::App& points = *command.add_option_group("Points");
  points.add_option("--queries", track.queries, "The points: id, frame, x, y")->type_name("CSV");
  points.add_option("--grid", track.grid, "N x N points on the first frame")
      ->check(CLI::Range(1, 1000))
      ->option_text("N");
  points.require_option(1);
  add_settings(command, track.settings);
  command.add_option("--truth", track.truth, "Scores the tracks against these")->type_name("CSV");
  command.add_option("--out", track.out, "Writes the tracks")->type_name("CSV");
  command.callback([&] {
    choose_model_method(command, track.settings);
    track_command(flags, track);
  });
}

void add_stage(CLI::App& app, PipelineFlags& flags, StageFlags& stage) {
  const StageKind& kind = stage.kind;
  CLI::App& command = *app.add_subcommand(kind.spec.id, kind.help);
  for (const Parameter& parameter : kind.spec.parameters) {
    if (parameter.name != kind.leading_setting) continue;
    const auto set = [&](const std::string& path) { stage.settings.set(parameter.name, path); };
    command.add_option_function<std::string>(parameter.name, set, parameter.help)
        ->required()
        ->type_name("PATH");
  }
  add_input(command, flags, kind.input_flag);
  add_settings(command, stage.settings, kind.leading_setting);
  command.add_option("--out", stage.out, kind.out_help)->type_name("PATH");
  std::vector<std::string> studies(kind.studies.size());
  std::ranges::transform(kind.studies, studies.begin(), &Study::id);
  if (!studies.empty()) {
    command
        .add_option("--study", stage.study, "Runs this experiment on the first frame, and prints only that")
        ->check(CLI::IsMember(studies))
        ->option_text(join(studies, "|"))
        ->excludes("--out", "--timings", "--spans", "--summary", "--render", "--record", "--sweep",
                   "--try-fixes");
  }
  command.callback([&] {
    choose_model_method(command, stage.settings);
    stage_command(flags, stage);
  });
}

void add_sample(CLI::App& app, std::string& folder, SampleOptions& sample) {
  CLI::App& command = *app.add_subcommand("sample", "Write the built-in scene with its ground truth");
  command.add_option("folder", folder, "Where to write it")->required()->type_name("DIR");
  const auto add_number = [&](const std::string& name, auto& value, int least, int most,
                              const std::string& help) {
    command.add_option(name, value, help)
        ->check(CLI::Range(least, most))
        ->option_text("N=" + std::to_string(value));
  };
  add_number("--width", sample.scene.size.width, 16, 8192, "In pixels");
  add_number("--height", sample.scene.size.height, 16, 8192, "In pixels");
  add_number("--length", sample.scene.frames, 1, 100'000, "In frames");
  add_number("--points", sample.queries, 1, 10'000, "How many queries");
  add_number("--seed", sample.scene.seed, 0, 1'000'000'000, "Varies textures, layout and motion");
  command.add_flag_callback("--no-depth", [&] { sample.with_depth = false; }, "Leaves the depth frames out");
  command.callback([&] { sample_command(folder, sample); });
}

int run(int argc, char** argv) {
  PipelineFlags flags;
  flags.stop = stop_on_interrupt();
  std::string path;
  bool json = false;
  bool passed = true;

  CLI::App app("PhaseLens runs vision work on a GPU or the CPU, and shows where the time goes.", "phaselens");
  app.set_version_flag("--version", "phaselens " PHASELENS_VERSION);
  app.require_subcommand(0, 1);

  CLI::App& devices = *app.add_subcommand("devices", "List the devices");
  devices.add_flag("--json", json, "Prints JSON");
  devices.callback([&] { devices_command(json); });

  SampleOptions sample{.stop = flags.stop};
  add_sample(app, path, sample);

  CLI::App& probe = *app.add_subcommand("probe", "Print an input's frame count and size");
  probe.add_option("file", path, kInputHelp)->required()->type_name("FILE");
  probe.add_flag("--json", json, "Prints JSON");
  double depth_scale = 0;
  probe.add_option("--depth-scale", depth_scale, "Stored units to the metre, for a depth file")
      ->check(CLI::PositiveNumber)
      ->option_text("N");
  probe.callback([&] { probe_command(path, depth_scale, json, flags.stop); });

  CLI::App& decode = *app.add_subcommand("decode", "Decode only, and time it");
  add_input(decode, flags);
  decode.add_option("--out", path, "Writes the frames as 000000.png ...")->type_name("DIR");
  decode.callback([&] { decode_command(flags, path); });

  TrackFlags track;
  add_track(app, flags, track);

  std::deque<StageFlags> stages;
  for (const StageKind* kind : stage_kinds()) add_stage(app, flags, stages.emplace_back(StageFlags{*kind}));

  RerunFlags rerun;
  add_rerun(app, flags, rerun);
  SavedRunFlags saved;
  saved.stop = flags.stop;
  add_saved_run_commands(app, saved, passed);
  add_case(app, flags, path, json);

  SelfTestOptions selftest;
  CLI::App& check = *app.add_subcommand("selftest", "Check and time every operator on every device");
  add_device(check, selftest.device, "Only this one");
  check.add_flag("--small", selftest.small, "Tiny problems and no timing, for slow checkers");
  check.callback([&] { passed = run_selftest(selftest); });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return kWrongUsage;
  }
  if (std::fflush(stdout) != 0) throw Error("standard output cannot be written.");
  return passed ? 0 : kFailed;
}

}  // namespace
}  // namespace phaselens

int main(int argc, char** argv) try {
  // A limit on file size is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  return phaselens::run(argc, argv);
} catch (const phaselens::Cancelled&) {
  std::fputs("phaselens: cancelled.\n", stderr);
  return phaselens::kInterrupted;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "phaselens: %s\n", phaselens::explain(failure));
  return phaselens::kFailed;
}
