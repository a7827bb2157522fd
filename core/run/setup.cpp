#include "core/run/setup.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/pipeline/cpu_backend.h"
#include "core/run/stage_kind.h"

namespace phaselens {
namespace {

const StageSpec* find_spec(std::string_view id) {
  if (id == pipeline_spec().id) return &pipeline_spec();
  if (id == track_spec().id) return &track_spec();
  const StageKind* kind = find_stage_kind(id);
  return kind != nullptr ? &kind->spec : nullptr;
}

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

Settings* Setup::find(std::string_view id) {
  if (id == pipeline.spec().id) return &pipeline;
  if (id == track.spec().id) return queries.empty() ? nullptr : &track;
  const auto stage =
      std::ranges::find_if(stages, [&](const Settings& settings) { return settings.spec().id == id; });
  return stage != stages.end() ? &*stage : nullptr;
}

Setup Setup::shortened(int most_frames) const {
  Setup cut = *this;
  if (frames.count() <= most_frames) return cut;
  int first = queries.empty() ? frames.begin : frames.end;
  for (const Query& query : queries) first = std::min(first, query.at.frame);
  first = std::min(first, frames.end - most_frames);
  cut.frames = {first, first + most_frames};
  std::erase_if(cut.queries, [&](const Query& query) { return !cut.frames.contains(query.at.frame); });
  for (Query& query : cut.queries)
    std::erase_if(query.corrections,
                  [&](const Anchor& anchor) { return !cut.frames.contains(anchor.frame); });
  return cut;
}

SavedStage save_stage(const Settings& settings, bool is_on) {
  SavedStage saved{settings.spec().id, is_on};
  for (const Parameter& parameter : settings.spec().parameters)
    saved.values[parameter.name] = settings.text(parameter.name);
  return saved;
}

SavedSetup save_setup(const std::string& input, const Setup& setup, std::span<const SavedStage> stages_off) {
  SavedSetup saved{{}, setup.device, setup.frames, 1, {save_stage(setup.pipeline, true)}, {}};
  if (!input.empty()) saved.input = saved.files.emplace_back(remember_file(input)).path;
  const auto add = [&](const Settings& settings) {
    SavedStage& stage = saved.stages.emplace_back(save_stage(settings, true));
    const std::vector<std::string> files = settings.files();
    for (const Parameter& parameter : settings.spec().parameters) {
      std::string& value = stage.values[parameter.name];
      if (parameter.type == ParameterType::file && std::ranges::count(files, value) > 0)
        value = saved.files.emplace_back(remember_file(value)).path;
    }
  };
  if (std::ranges::count(stages_off, track_spec().id, &SavedStage::id) == 0) add(setup.track);
  std::ranges::for_each(setup.stages, add);
  saved.stages.insert(saved.stages.end(), stages_off.begin(), stages_off.end());
  return saved;
}

Restored restore(const Recording& recording, const std::string& input) {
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
    const StageSpec* spec = find_spec(stage.id);
    if (spec == nullptr) {
      restored.warnings.push_back(
          fmt::format("{}: this PhaseLens has no stage '{}'.", recording.path, stage.id));
      continue;
    }
    const Settings settings = restore_stage(*spec, stage, recording, restored.warnings);
    if (spec == &pipeline_spec()) {
      restored.setup.pipeline = settings;
    } else if (!stage.is_on) {
      restored.stages_off.push_back(settings);
    } else if (spec == &track_spec()) {
      restored.setup.track = settings;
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

std::unique_ptr<FrameSource> make_reader_for(const Clip& clip, Backend& backend, const Settings& pipeline) {
  if (pipeline.text("decoder") == "nvdec") return clip.make_nvdec_reader(backend.nvdec_target());
  return clip.make_reader(pipeline.integer("threads"));
}

}  // namespace phaselens
