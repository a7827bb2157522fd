#include "core/run/saved_setup.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/pipeline/cpu_backend.h"

namespace phaselens {
namespace {

// Saved among a stage's settings. A stage without it reads the source.
constexpr const char* kInputSetting = "input";

// Gives the recorded path itself if the file is nowhere to be found.
std::string relocate(const std::string& path, const Recording& recording, std::vector<std::string>& warnings,
                     bool& is_found) {
  const auto saved = std::ranges::find(recording.setup.files, path, &SavedFile::path);
  const std::optional<SavedFile> now =
      saved != recording.setup.files.end() ? locate_file(*saved, recording.path) : std::nullopt;
  is_found = now.has_value();
  if (now && now->fingerprint != saved->fingerprint)
    warnings.push_back(now->path + ": it has changed since it was recorded.");
  return now ? now->path : path;
}

Settings restore_stage(const StageSpec& spec, const SavedStage& saved, const Recording& recording,
                       std::vector<std::string>& warnings) {
  Settings settings(spec);
  for (const auto& [name, value] : saved.values) {
    if (name == kInputSetting) continue;
    try {
      bool is_found = false;
      settings.set(name, relocate(value, recording, warnings, is_found));
    } catch (const Error& error) {
      warnings.push_back(
          fmt::format("{}: a setting is left at its default: {}", recording.path, error.what()));
    }
  }
  return settings;
}

}  // namespace

SavedStage save_stage(const Settings& settings, bool is_on, const Setup& setup) {
  SavedStage saved{settings.spec().id, is_on};
  for (const Parameter& parameter : settings.spec().parameters) {
    saved.values[parameter.name] = settings.text(parameter.name);
    if (is_on && parameter.type == ParameterType::file) saved.file_settings.push_back(parameter.name);
  }
  if (const std::string_view input = setup.input_of(saved.id); !input.empty())
    saved.values[kInputSetting] = input;
  return saved;
}

SavedSetup save_setup(const std::string& input, const Setup& setup, std::span<const Settings> stages_off) {
  SavedSetup saved{input, setup.device, setup.frames, 1, {save_stage(setup.pipeline, true, setup)}, {}};
  if (!input.empty()) saved.files.push_back({input, {}});
  for (const Settings& settings : setup.stages) {
    saved.stages.push_back(save_stage(settings, true, setup));
    for (const std::string& file : settings.files()) saved.files.push_back({file, {}});
  }
  for (const Settings& settings : stages_off) saved.stages.push_back(save_stage(settings, false, setup));
  return saved;
}

Restored restore(const Recording& recording, const Registry& registry, const std::string& input) {
  const SavedSetup& saved = recording.setup;
  Restored restored;
  restored.setup.frames = saved.frames;
  restored.setup.queries = recording.queries;
  if (!input.empty()) {
    restored.input = input;
    if (!saved.files.empty() && remember_file(input).fingerprint != saved.files.front().fingerprint)
      restored.warnings.push_back(input + ": it is not the file that was recorded.");
  } else if (!saved.input.empty()) {
    bool is_found = false;
    const std::string path = relocate(saved.input, recording, restored.warnings, is_found);
    if (is_found) restored.input = path;
  }
  for (const SavedStage& stage : saved.stages) {
    const Operator* known = registry.find(stage.id);
    if (known == nullptr && stage.id != pipeline_spec().id) {
      restored.warnings.push_back(
          fmt::format("{}: this PhaseLens has no stage '{}'.", recording.path, stage.id));
      continue;
    }
    const Settings settings =
        restore_stage(known != nullptr ? known->spec : pipeline_spec(), stage, recording, restored.warnings);
    if (const auto read = stage.values.find(kInputSetting); read != stage.values.end())
      restored.setup.inputs[stage.id] = read->second;
    if (known == nullptr) {
      restored.setup.pipeline = settings;
    } else if (!stage.is_on) {
      restored.stages_off.push_back(settings);
    } else {
      restored.setup.stages.push_back(settings);
    }
  }
  return restored;
}

std::string describe_machine() {
  utsname system{};
  uname(&system);
  return fmt::format("{}; {} of memory; {} {} on {}; PhaseLens " PHASELENS_VERSION, cpu_device_info().name,
                     format_bytes(installed_memory_bytes()), &system.sysname[0], &system.release[0],
                     &system.machine[0]);
}

}  // namespace phaselens
