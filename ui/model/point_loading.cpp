#include <QFileInfo>

#include "core/base/text.h"
#include "ui/model/opening.h"

namespace phaselens::ui {
namespace {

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

// False if the user must first say how the file is to be read. It is then loaded anew.
template <class Point>
bool is_settled(Workspace& workspace, const QString& path, const PointFile<Point>& file,
                void (*load)(Workspace&, const QString&, PointReading)) {
  if (file.doubts.empty()) {
    workspace.add_source(path.toStdString());
    if (!file.notes.empty())
      emit workspace.message(Severity::warning, QString::fromStdString(join(file.notes, "\n")));
    return true;
  }
  const auto [cause, answers] = file.doubts.front();
  emit workspace.question(
      QString::fromStdString(cause + ". Read them as:"),
      {QString::fromStdString(answers[0].title), QString::fromStdString(answers[1].title)},
      [&workspace, path, load, offered = answers](int index) {
        load(workspace, path, offered.at(index).reading);
      });
  return false;
}

}  // namespace

void load_queries(Workspace& workspace, const QString& path, PointReading reading) {
  const std::shared_ptr<const Clip> clip = workspace.clip();
  if (!clip || clip->info().is_live) return;
  workspace.tasks().start("Reading points", [=, &workspace](const Progress&) -> Tasks::Continuation {
    return [=, &workspace,
            file = read_queries(path.toStdString(), clip->info(), clip->info().all_frames(), reading)] {
      if (clip == workspace.clip() && is_settled(workspace, path, file, load_queries))
        workspace.add_queries(file.points);
    };
  });
}

void load_reference(Workspace& workspace, const QString& path, PointReading reading) {
  const std::shared_ptr<const Clip> clip = workspace.clip();
  if (!clip || clip->info().is_live) return;
  workspace.tasks().start("Reading tracks", [=, &workspace](const Progress&) -> Tasks::Continuation {
    const auto file =
        std::make_shared<const PointFile<NamedTrack>>(read_tracks(path.toStdString(), clip->info(), reading));
    return [=, &workspace] {
      if (clip != workspace.clip() || !is_settled(workspace, path, *file, load_reference)) return;
      if (workspace.points().points().empty())
        workspace.add_queries(first_sightings(file->points, clip->info()));
      workspace.truth().set_reference({path, {file, &file->points}, reading});
    };
  });
}

}  // namespace phaselens::ui
