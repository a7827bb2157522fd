#include "app/cli/shared_flags.h"

#include "core/base/text.h"

namespace phaselens {

void add_settings(CLI::App& command, Settings& settings, const std::string& leading) {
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
    if (parameter.type == ParameterType::point) values = "X,Y[,FRAME]";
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
      ->type_name("NAME[=A,B,...]");
  command
      .add_option("--sweep-devices", flags.sweep_devices,
                  "The devices to sweep on. Otherwise the named one, or all")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->option_text("A,B");
}

void add_input(CLI::App& command, PipelineFlags& flags, const std::string& input_flag) {
  command.add_option(input_flag, flags.input, kInputHelp)->required()->type_name("INPUT");
  add_pipeline_flags(command, flags);
}

void check_pipeline_flags(const PipelineFlags& flags) {
  if (!flags.sweep.empty() && flags.try_fixes) throw CLI::ExcludesError("--try-fixes", "--sweep");
  if (flags.sweep.empty() && !flags.sweep_devices.empty())
    throw CLI::RequiresError("--sweep-devices", "--sweep");
}

}  // namespace phaselens
