#include "ui/model/opening.h"

#include <QDir>
#include <QFileInfo>
#include <QStandardPaths>

#include "core/formats/points_csv.h"
#include "core/media/live_clip.h"
#include "core/media/sample_files.h"
#include "core/ops/model/task/adapter.h"
#include "ui/model/partner_files.h"

namespace phaselens::ui {
namespace {

constexpr int kSamplePoints = 10;

QString title_for(const std::string& path) {
  const QString whole = QString::fromStdString(path);
  return is_live_address(path) ? whole : QFileInfo(QDir::cleanPath(whole)).fileName();
}

// Queries with which to follow the same points as the tracks do.
std::vector<Query> first_sightings(const std::vector<NamedTrack>& tracks, const ClipInfo& clip) {
  std::vector<Query> queries;
  for (const auto& [id, track] : tracks) {
    for (int frame = track.frames().begin; frame < track.frames().end; ++frame) {
      const TrackSample* sample = track.at(frame);
      if (sample == nullptr || !sample->visible || !clip.contains(sample->x, sample->y)) continue;
      queries.push_back({id, {frame, sample->x, sample->y}});
      break;
    }
  }
  return queries;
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
        contents.clip = open_clip(restored.input, {progress.stop, {}, progress.listener});
    } catch (const Error& error) {
      recording.warnings.emplace_back(error.what());
    }
  }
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
  return file;
}

}  // namespace

QString sample_folder() {
  return QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) + "/phaselens/sample-2";
}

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
    const auto preview = [&](const ClipInfo& info, const Frame& frame) {
      post(&workspace, [&workspace, frame, aspect = info.pixel_aspect] {
        if (workspace.tasks().is_busy()) workspace.player().preview(frame, aspect);
      });
    };
    return [&workspace, clip = open_clip(file, {progress.stop, preview, progress.listener})] {
      Contents contents{title_for(clip->info().path), clip};
      carry_stages_over(workspace, contents);
      workspace.adopt(std::move(contents));
    };
  };
  workspace.tasks().start("Opening " + (path.contains("://") ? "the stream" : QFileInfo(path).fileName()),
                          open);
}

void open_sample(Workspace& workspace) {
  emit workspace.messages_outdated();
  workspace.tasks().start(
      "Rendering the sample, once", [&workspace](const Progress& progress) -> Tasks::Continuation {
        const std::string folder = sample_folder().toStdString();
        const SampleFiles files(folder);
        if (!QFileInfo::exists(QString::fromStdString(files.video))) {
          write_sample(
              folder, {.stop = progress.stop,
                       .on_progress =
                           [&](int done, int total) { progress.listener(static_cast<double>(done) / total); },
                       .owns_folder = true});
        }
        Contents contents{"The sample", open_clip(files.video, {progress.stop})};
        const ClipInfo& clip = contents.clip->info();
        std::vector<Query>& queries = contents.origin.queries =
            read_queries_csv(files.queries, clip, clip.all_frames());
        queries.resize(std::min<std::size_t>(queries.size(), kSamplePoints));
        return [&workspace, contents, files]() mutable {
          carry_stages_over(workspace, contents);
          StageChoice& depth =
              contents.stages.emplace_back(workspace.stage(workspace.registry().get("depth").spec));
          depth.settings = Settings(depth.settings.spec())
                               .set("sparse", files.sparse_depth)
                               .set("truth", files.true_depth)
                               .set("edges", "30");
          workspace.adopt(contents, [&workspace] { workspace.player().set_playing(true); });
        };
      });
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

void load_queries(Workspace& workspace, const QString& path) {
  const std::shared_ptr<const Clip> clip = workspace.clip();
  if (!clip || clip->info().is_live) return;
  workspace.tasks().start("Reading points", [&workspace, path, clip](const Progress&) -> Tasks::Continuation {
    return [&workspace, path, clip,
            queries = read_queries_csv(path.toStdString(), clip->info(), clip->info().all_frames())] {
      if (clip != workspace.clip()) return;
      workspace.add_source(path.toStdString());
      workspace.add_queries(queries);
    };
  });
}

void load_reference(Workspace& workspace, const QString& path) {
  const std::shared_ptr<const Clip> clip = workspace.clip();
  if (!clip || clip->info().is_live) return;
  workspace.tasks().start("Reading tracks", [&workspace, path, clip](const Progress&) -> Tasks::Continuation {
    const auto tracks =
        std::make_shared<const std::vector<NamedTrack>>(read_tracks_csv(path.toStdString(), clip->info()));
    return [&workspace, path, clip, tracks] {
      if (clip != workspace.clip()) return;
      if (workspace.points().points().empty()) workspace.add_queries(first_sightings(*tracks, clip->info()));
      workspace.add_source(path.toStdString());
      workspace.set_reference({path, tracks});
    };
  });
}

}  // namespace phaselens::ui
