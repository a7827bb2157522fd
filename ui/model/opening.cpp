#include "ui/model/opening.h"

#include <QDir>
#include <QFileInfo>

#include "core/media/live_clip.h"
#include "core/ops/model/task/adapter.h"
#include "ui/model/partner_files.h"
#include "ui/model/sample.h"

namespace phaselens::ui {
namespace {

QString title_for(const std::string& path) {
  const QString whole = QString::fromStdString(path);
  return is_live_address(path) ? whole : QFileInfo(QDir::cleanPath(whole)).fileName();
}

GreyRange grey_range_in(const Settings& pipeline) { return {pipeline.real("black"), pipeline.real("white")}; }

std::optional<FoundInputs> find_inputs(const Registry& registry, const std::string& path) {
  for (const Operator* own : registry.operators()) {
    if (auto found = own->find_inputs != nullptr ? own->find_inputs(path, false) : std::nullopt) return found;
  }
  return std::nullopt;
}

// With the stage on that has found its inputs, if any has.
Tasks::Continuation open_input(Workspace& workspace, const std::string& path,
                               const std::optional<FoundInputs>& found, const Progress& progress) {
  const auto preview = [&](const ClipInfo& info, const Frame& frame) {
    post(&workspace, [&workspace, frame, aspect = info.pixel_aspect] {
      if (workspace.tasks().is_busy()) workspace.player().preview(frame, aspect);
    });
  };
  const std::shared_ptr<const Clip> clip =
      open_clip(found ? found->input : path, {.stop = progress.stop,
                                              .on_first_frame = preview,
                                              .on_progress = progress.listener,
                                              .is_depth = found && found->is_depth});
  return [&workspace, clip, found] {
    Contents contents{title_for(clip->info().path), clip};
    carry_stages_over(workspace, contents);
    contents.stages.push_back(
        {Settings(workspace.stage(pipeline_spec()).settings).set("black", "0").set("white", "0"), true});
    std::string note;
    if (const std::optional<GreyRange> range = clip->grey_range())
      note = "Showing " + describe_range(*range) + ". Black and White, under Pipeline, set that.";
    if (found) {
      contents.stages.push_back({found->settings, true});
      // The stage has new files in place of those that it lost.
      std::erase_if(contents.origin.warnings, [&](const std::string& warning) {
        return warning.starts_with(found->settings.spec().title);
      });
      note = "Found " + found->description + ". Change any of it under " + found->settings.spec().title + '.';
    }
    workspace.adopt(std::move(contents), [&workspace, note, clip] {
      const bool has_warned = !clip->warnings().empty() || !workspace.origin().warnings.empty();
      if (!note.empty() && !has_warned) emit workspace.message(Severity::note, QString::fromStdString(note));
    });
  };
}

Contents read_saved(const std::string& path, const std::string& moved_input, const Registry& registry,
                    const Progress& progress) {
  Recording recording = open_recording(path, progress);
  Contents contents{.title = title_for(path), .main_run = recording.main_run()};
  for (SavedRun& run : recording.runs) contents.runs.push_back(RunRecord::from(std::move(run)));
  recording.runs.clear();
  if (!recording.setup.input.empty()) {
    const Restored restored = restore(recording, registry, moved_input);
    std::ranges::copy(restored.warnings, std::back_inserter(recording.warnings));
    contents.stages = {{restored.setup.pipeline, true}};
    for (const Operator* own : registry.operators())
      contents.stages.push_back({Settings(own->spec), own->reads_points});
    for (const Settings& settings : restored.setup.stages)
      contents.stages.push_back({settings, true, std::string(restored.setup.input_of(settings.spec().id))});
    for (const Settings& settings : restored.stages_off) contents.stages.push_back({settings, false});
    try {
      if (!restored.input.empty() && !is_live_address(restored.input))
        contents.clip = open_clip(restored.input, {.stop = progress.stop,
                                                   .on_progress = progress.listener,
                                                   .grey_range = grey_range_in(restored.setup.pipeline)});
    } catch (const Error& error) {
      recording.warnings.emplace_back(error.what());
    }
  }
  if (contents.clip) contents.reference = restore_reference(recording, contents.clip->info());
  contents.origin = std::move(recording);
  return contents;
}

// Gives the network to the stage that its signature suits, and turns that on.
Tasks::Continuation take_network(Workspace& workspace, const std::string& path) {
  const Adapter adapter = choose_adapter(ModelFile(path), "auto");
  return [&workspace, path, adapter] {
    const bool is_method = adapter == Adapter::tracker || adapter == Adapter::depth;
    const char* id = adapter == Adapter::tracker ? "track" : is_method ? "depth" : "model";
    const StageSpec& spec = workspace.registry().get(id).spec;
    // What was set for another network is unlikely to suit this one.
    Settings settings = is_method ? workspace.stage(spec).settings : Settings(spec);
    if (is_method) settings.set("method", "model");
    workspace.set_stage({settings.set("model", path), true, workspace.stage(spec).input});
    if (!workspace.clip()) {
      emit workspace.message(Severity::note,
                             "Now open a video or a picture to run " + title_for(path) + " on.");
    } else if (adapter == Adapter::tracker && workspace.points().points().empty()) {
      emit workspace.message(Severity::note, "Click a point to track it with " + title_for(path) + '.');
    }
  };
}

QString file_to_start_with(const QString& file, const QString& recording, const Registry& registry) try {
  if (!QFileInfo(recording).isFile()) return file;
  const std::string input = restore(open_recording(recording.toStdString()), registry).input;
  return file.isEmpty() || (!input.empty() && QFileInfo(QString::fromStdString(input)) == QFileInfo(file))
             ? recording
             : file;
} catch (const Error&) {
  // Opening it says what is wrong, where the sample would have replaced it.
  return file.isEmpty() ? recording : file;
}

}  // namespace

void open_path(Workspace& workspace, const QString& path, const QString& moved_input) {
  emit workspace.messages_outdated();
  emit workspace.opening();
  const auto open = [&workspace, file = path.toStdString(),
                     moved_input](const Progress& progress) -> Tasks::Continuation {
    if (is_model_path(file)) return take_network(workspace, file);
    if (!is_live_address(file) && holds_measurements(file)) {
      const auto contents = std::make_shared<Contents>(
          read_saved(file, moved_input.toStdString(), workspace.registry(), progress));
      return [&workspace, contents] { workspace.adopt(std::move(*contents)); };
    }
    return open_input(workspace, file, find_inputs(workspace.registry(), file), progress);
  };
  workspace.tasks().start("Opening " + (path.contains("://") ? "the stream" : QFileInfo(path).fileName()),
                          open);
}

void open_pair(Workspace& workspace, const QString& first, const QString& second) {
  emit workspace.messages_outdated();
  emit workspace.opening();
  const auto open = [&workspace, first, second](const Progress& progress) -> Tasks::Continuation {
    for (const auto& [pictures, partner] : {std::pair{first, second}, {second, first}}) {
      std::optional<FoundInputs> found = find_inputs(workspace.registry(), partner.toStdString());
      if (!found || std::ranges::count(found->settings.files(), partner.toStdString()) == 0) continue;
      for (const Parameter& parameter : found->settings.spec().parameters) {
        // Those were chosen for lack of a picture.
        if (parameter.type == ParameterType::choice)
          found->settings.set(parameter.name, parameter.default_value);
      }
      found = {pictures.toStdString(), false, found->settings,
               title_for(partner.toStdString()).toStdString() + " to go with it"};
      return open_input(workspace, {}, found, progress);
    }
    return [&workspace, first] { open_path(workspace, first); };
  };
  workspace.tasks().start("Opening " + QFileInfo(first).fileName(), open);
}

void open_at_start(Workspace& workspace, const QString& file, const QString& recording) {
  const auto open = [&workspace](const QString& path) {
    path.isEmpty() ? open_sample(workspace) : open_path(workspace, path);
  };
  if (recording.isEmpty()) {
    open(file);
    return;
  }
  workspace.tasks().start(
      "Opening " + QFileInfo(recording).fileName(), [=, &workspace](const Progress&) -> Tasks::Continuation {
        return std::bind_front(open, file_to_start_with(file, recording, workspace.registry()));
      });
}

void follow_grey_range(Workspace& workspace) {
  const auto wanted = [&workspace] { return grey_range_in(workspace.stage(pipeline_spec()).settings); };
  const auto in_use = std::make_shared<GreyRange>();
  QObject::connect(&workspace, &Workspace::clip_changed, &workspace, [=] { *in_use = wanted(); });
  const auto reopen = [=, &workspace] {
    const std::shared_ptr<const Clip> old = workspace.clip();
    if (!old || old->info().is_live || std::exchange(*in_use, wanted()) == wanted()) return;
    workspace.tasks().start(
        "Reading the clip anew",
        [&workspace, old, range = wanted()](const Progress& progress) -> Tasks::Continuation {
          return
              [&workspace, clip = open_clip(old->info().path, {.stop = progress.stop, .grey_range = range})] {
                const ClipInfo* now = workspace.clip() ? &workspace.clip()->info() : nullptr;
                if (now != nullptr && now->path == clip->info().path && now->frames == clip->info().frames &&
                    now->size == clip->info().size)
                  workspace.replace_clip(clip);
              };
        });
  };
  // Queued, since a new clip's settings come just before the clip.
  QObject::connect(&workspace, &Workspace::stages_changed, &workspace, reopen, Qt::QueuedConnection);
}

}  // namespace phaselens::ui
