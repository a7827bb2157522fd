// The command line: which flags each command takes, and what the exit status means.

#include "app/cli/command_line.h"

#include <sstream>

#include "app/cli/chain_parser.h"
#include "app/cli/shared_flags.h"
#include "app/cli/terminal.h"
#include "app/selftest/selftest.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/inference/pretrained.h"
#include "core/run/experiments/cases.h"

namespace phaselens {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;
constexpr int kInterrupted = 130;
void add_rerun(CLI::App& app, Runner& runner, PipelineFlags& flags, RerunFlags& rerun) {
  CLI::App& command = *app.add_subcommand("run", "Run a recording's pipeline again");
  command.add_option("recording", rerun.recording, "A .phaselens file")->required()->type_name("RECORDING");
  command.add_option("--input", rerun.input, "Where its input is now, if it has moved")->type_name("INPUT");
  add_pipeline_flags(command, flags);
  command.add_option("--out", rerun.out, "Writes the tracks, or else the stage's output")->type_name("PATH");
  command.callback([&] {
    for (const Parameter& parameter : pipeline_spec().parameters) {
      if (command.count("--" + parameter.name) > 0) rerun.overridden.push_back(parameter.name);
    }
    check_pipeline_flags(flags);
    rerun.has_repeat = command.count("--repeat") > 0;
    rerun_command(runner, flags, rerun);
  });
}

void add_saved_run_commands(CLI::App& app, SavedRunFlags& flags, bool& passed) {
  constexpr const char* kFileHelp = "A recording, or a trace from PyTorch, Nsight Systems or ONNX Runtime";
  CLI::App& report = *app.add_subcommand("report", "Print the summary of a recording or a trace");
  CLI::App& write = *app.add_subcommand("export", "Write a recording or a trace in other forms");
  CLI::App& compare = *app.add_subcommand("compare", "Compare two runs, phase by phase and kernel by kernel");
  for (CLI::App* command : {&report, &write, &compare})
    command->add_option("file", flags.file, kFileHelp)->required(command != &compare)->type_name("FILE");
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
  outputs.add_option("--tracks", flags.tracks, "Each point on each frame, as .csv or .npz")
      ->type_name("FILE");
  outputs.add_option("--trace", flags.trace, "A Chrome trace, which Perfetto opens")->type_name("JSON");
  outputs.add_option("--html", flags.html, "A report on one page")->type_name("FILE");
  outputs.require_option(1, 0);
  write.callback([&] { export_command(flags); });

  compare.add_option("other", flags.other_file, "The run after the change")->type_name("FILE");
  compare.add_option("--command", flags.commands, "Twice, in place of the files: records the two in turn")
      ->allow_extra_args(false)
      ->excludes("file")
      ->option_text("COMMAND");
  compare
      .add_option("--fail-slower", flags.fail_slower,
                  "Exits with 1 if the second is measurably slower by more than this")
      ->check(CLI::NonNegativeNumber)
      ->option_text("PERCENT");
  compare.callback([&] {
    if (flags.commands.size() != 2 && flags.other_file.empty())
      throw CLI::ValidationError("compare", "it takes two files, or --command twice");
    passed = flags.commands.empty() ? compare_command(flags) : compare_commands_command(flags);
  });
}

void add_record(CLI::App& app, RecordFlags& flags, std::optional<int>& status) {
  CLI::App& command = *app.add_subcommand("record", "Run your own program, and report where its time goes");
  RecordOptions& options = flags.options;
  command.footer("End with -- and then the command, as in: phaselens record -- python infer.py");
  command.add_option("--out", options.path, "Writes a recording")->type_name("FILE.phaselens");
  const auto set_steps = [&](const std::string& text) {
    const std::optional<StepRule> rule = StepRule::parse(text);
    if (!rule) throw CLI::ValidationError("--steps", "it takes auto, decode, period or range:NAME");
    options.steps = *rule;
  };
  command.add_option_function<std::string>("--steps", set_steps, "What a step is")
      ->option_text("auto|decode|period|range:NAME");
  command.add_option("--duration", options.seconds, "Ends the program after so long")
      ->check(CLI::Range(1e-3, 1e9))
      ->option_text("SECONDS");
  command.add_option("--timings", flags.timings, "A row for each step")->type_name("CSV");
  command.add_option("--spans", flags.spans, "A row for each span")->type_name("CSV");
  command.add_option("--summary", flags.summary, "The report's figures")->type_name("JSON");
  command.callback([&] {
    if (options.command.words.empty())
      throw CLI::ValidationError("record", "end with -- and then the command to run");
    status = record_command(flags);
  });
}

void add_case(CLI::App& app, Runner& runner, PipelineFlags& flags, std::string& name, bool& json) {
  CLI::App& command = *app.add_subcommand("case", "Measure a well-known trouble before and after its cure");
  std::vector<std::string> names(cases().size());
  std::ranges::transform(cases(), names.begin(), &Case::name);
  command.add_option("name", name, "Which one")
      ->required()
      ->check(CLI::IsMember(names))
      ->option_text(join(names, "|"));
  add_device(command, flags.device, "auto, cpu, cuda[:N] or opencl[:N]");
  command.add_flag("--json", json, "Prints both summaries as JSON");
  command.callback([&] { case_command(runner, name, flags.device, json, flags.stop); });
}

void add_models(CLI::App& app, std::string& name, std::string& folder, bool& json,
                const std::stop_token& stop) {
  CLI::App& list =
      *app.add_subcommand("models", "List the pretrained networks, or get one, or get ONNX Runtime");
  CLI::Option* as_json = list.add_flag("--json", json, "Prints JSON");
  CLI::App& get = *list.add_subcommand("get", "Download one from huggingface.co, or from HF_ENDPOINT");
  std::vector<std::string> names(pretrained_networks().size());
  std::ranges::transform(pretrained_networks(), names.begin(), &Pretrained::name);
  get.add_option("name", name, "Which one")
      ->required()
      ->check(CLI::IsMember(names))
      ->option_text(join(names, "|"));
  get.add_option("--from", folder, "Copies it from a folder that holds its model.safetensors instead")
      ->type_name("FOLDER");
  CLI::App& runtime = *list.add_subcommand("runtime", "Fetch ONNX Runtime from PyPI with pip");
  const CLI::Option* gpu =
      runtime.add_flag("--gpu")->description("Fetches its GPU build, with the CUDA libraries (2 GB)");
  list.require_subcommand(0, 1);
  list.callback([&, as_json, gpu] {
    if ((get.parsed() || runtime.parsed()) && json)
      throw CLI::ValidationError(as_json->get_name(), "it is only for the list");
    if (runtime.parsed()) get_runtime_command(gpu->count() > 0);
    get.parsed() ? get_model_command(name, folder, stop) : list_models_command(json);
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

int run(std::vector<std::string> arguments, Runner& runner, const std::stop_token& stop) {
  PipelineFlags flags;
  flags.stop = stop;
  std::string path;
  bool json = false;
  bool passed = true;

  CLI::App app("PhaseLens runs vision work on a GPU or the CPU, and shows where the time goes.", "phaselens");
  app.set_version_flag("--version", "phaselens " PHASELENS_VERSION);
  app.require_subcommand(0, 1);

  CLI::App& devices = *app.add_subcommand("devices", "List the devices");
  devices.add_flag("--json", json, "Prints JSON");
  devices.callback([&] { devices_command(runner.catalog(), json); });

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
  decode.callback([&] {
    check_pipeline_flags(flags);
    decode_command(runner, flags, path);
  });

  ChainParser chain(app, runner.registry(), flags);

  std::string copy_folder;
  add_models(app, path, copy_folder, json, flags.stop);

  RerunFlags rerun;
  add_rerun(app, runner, flags, rerun);
  SavedRunFlags saved;
  saved.stop = flags.stop;
  add_saved_run_commands(app, saved, passed);
  RecordFlags record;
  std::optional<int> programs_status;
  add_record(app, record, programs_status);
  add_case(app, runner, flags, path, json);

  SelfTestOptions selftest;
  CLI::App& check = *app.add_subcommand("selftest", "Check and time every operator on every device");
  add_device(check, selftest.device, "Only this one");
  check.add_flag("--small", selftest.small, "Tiny problems and no timing, for slow checkers");
  check.callback([&] { passed = run_selftest(selftest); });

  // CLI11 would read the program's words as its own: a name such as "track", or a list in brackets.
  if (const auto dashes = std::ranges::find(arguments, "--");
      dashes != arguments.end() && arguments.front() == "record") {
    record.options.command.words.assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  try {
    chain.parse(std::move(arguments));
  } catch (const CLI::ParseError& error) {
    std::ostringstream complaint;
    const int status = chain.last_parser().exit(error, std::cout, complaint);
    print_text(complaint.str(), stderr);
    return status == 0 ? 0 : kWrongUsage;
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return kWrongUsage;
  }
  if (programs_status) return *programs_status;
  if (!chain.stages().empty()) chain_command(runner, flags, chain.stages());
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw Error("standard output cannot be written.");
  return passed ? 0 : kFailed;
}

}  // namespace

int run_command_line(std::vector<std::string> arguments, const Registry& registry,
                     const DeviceCatalog& devices, const std::stop_token& stop) try {
  Runner runner(registry, devices);
  return run(std::move(arguments), runner, stop);
} catch (const Cancelled&) {
  std::fputs("phaselens: cancelled.\n", stderr);
  return kInterrupted;
} catch (const std::exception& failure) {
  print_text(std::string("phaselens: ") + explain(failure) + '\n', stderr);
  return kFailed;
}

}  // namespace phaselens
