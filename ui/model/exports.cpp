#include "ui/model/exports.h"

#include <QBuffer>
#include <QFileInfo>

#include "core/formats/html_report.h"
#include "core/formats/json_output.h"
#include "core/formats/points_csv.h"
#include "core/formats/traces/own_trace.h"
#include "core/ops/track/task/track_drawing.h"
#include "core/run/assembly.h"
#include "core/run/preview.h"

namespace phaselens::ui {
namespace {

using Export = std::function<void(const std::string& path, const Progress& progress)>;

// `caveat` says what is missing from the file, if anything is.
void start_export(Workspace& workspace, const QString& path, const QString& caveat, Export write) {
  std::vector<std::string> inputs = workspace.inputs();
  inputs.push_back(workspace.origin().path);
  workspace.tasks().start("Writing " + QFileInfo(path).fileName(),
                          [&workspace, path, caveat, inputs = std::move(inputs),
                           write = std::move(write)](const Progress& progress) {
                            const std::string file = path.toStdString();
                            require_distinct({&file, 1}, inputs);
                            write(file, progress);
                            return [&workspace, path, caveat] {
                              emit workspace.message(caveat.isEmpty() ? Severity::note : Severity::warning,
                                                     "Saved " + path + ". " + caveat);
                            };
                          });
}

void export_file(Workspace& workspace, const QString& path, const QString& caveat,
                 std::function<void(OutputFile&)> fill) {
  start_export(workspace, path, caveat, [fill = std::move(fill)](const std::string& name, const Progress&) {
    OutputFile file(name);
    fill(file);
    file.commit();
  });
}

using WriteCsv = void (*)(OutputFile&, std::span<const Profile* const>, TimeRange);

void export_profiles(Workspace& workspace, const QString& path, WriteCsv write,
                     std::span<const RunRecord> runs, TimeRange times = {}) {
  std::vector<std::shared_ptr<const Profile>> profiles;
  for (const RunRecord& run : runs) profiles.push_back(run.profile);
  export_file(workspace, path, {}, [profiles, write, times](OutputFile& file) {
    std::vector<const Profile*> pointers(profiles.size());
    std::ranges::transform(profiles, pointers.begin(), [](const auto& profile) { return profile.get(); });
    write(file, pointers, times);
  });
}

// Empty if there is none.
std::span<const RunRecord> shown_run(Workspace& workspace) {
  const RunRecord* run = workspace.log().shown();
  return {run, run != nullptr ? 1U : 0U};
}

struct TrackCopies {
  std::vector<Query> queries;
  std::vector<Track> tracks;
  QString caveat;
};

std::shared_ptr<const TrackCopies> copy_tracks(Workspace& workspace) {
  const PointSet& points = workspace.points();
  auto copies = std::make_shared<TrackCopies>();
  copies->queries = points.queries();
  for (const PointSet::Point& point : points.points()) {
    copies->tracks.push_back(point.track);
    if (!point.is_complete && !workspace.player().is_live())
      copies->caveat = "Some tracks are unfinished: run them, then export again.";
  }
  return copies;
}

}  // namespace

void export_timings(Workspace& workspace, const QString& path) {
  export_profiles(workspace, path, write_timings_csv, workspace.log().runs());
}

void export_spans(Workspace& workspace, const QString& path) {
  export_profiles(workspace, path, write_spans_csv, workspace.log().runs());
}

void export_summary(Workspace& workspace, const QString& path) {
  const RunRecord* run = workspace.log().shown();
  if (run == nullptr) return;
  export_file(workspace, path, {},
              [summary = run->summary](OutputFile& file) { file.write(summary_json(summary)); });
}

void export_trace(Workspace& workspace, const QString& path) {
  for (const RunRecord& run : shown_run(workspace))
    export_file(workspace, path, {},
                [profile = run.profile](OutputFile& file) { write_chrome_trace(file, *profile); });
}

void export_report(Workspace& workspace, const QString& path) {
  for (const RunRecord& run : shown_run(workspace)) {
    Recording about = workspace.origin();
    if (about.path.empty()) about.path = workspace.title().toStdString();
    if (run.setup) {
      about.setup = save_setup(workspace.clip()->info().path, *run.setup);
      about.queries = run.setup->queries;
      about.machine = describe_machine();
    }
    export_file(workspace, path, {}, [profile = run.profile, about](OutputFile& file) {
      file.write(html_report(*profile, about));
    });
  }
}

void export_timings_in(Workspace& workspace, const QString& path, TimeRange times) {
  export_profiles(workspace, path, write_timings_csv, shown_run(workspace), times);
}

void export_spans_in(Workspace& workspace, const QString& path, TimeRange times) {
  export_profiles(workspace, path, write_spans_csv, shown_run(workspace), times);
}

void export_output(Workspace& workspace, const QString& path, const StageKind& kind) {
  Setup setup = workspace.setup();
  setup.queries.clear();
  setup.stages = {workspace.stage(kind.spec).settings};
  setup.frames = {workspace.player().playhead(), workspace.player().playhead() + 1};
  start_export(workspace, path, {},
               [setup, &catalog = workspace.catalog(), clip = workspace.clip()](const std::string& file,
                                                                                const Progress& progress) {
                 Recorder untimed(0, false);
                 Assembly assembly(setup, *clip, untimed, {}, file, progress.stop);
                 require_distinct({&file, 1}, assembly.files());
                 run_pipeline(*clip->make_reader(0), *catalog.open(setup.device), assembly.stages(),
                              {.stop = progress.stop}, untimed);
                 assembly.finish(setup.frames);
               });
}

void export_tracks(Workspace& workspace, const QString& path) {
  const auto copies = copy_tracks(workspace);
  const auto clip = workspace.player().is_live() ? nullptr : workspace.clip();
  start_export(workspace, path, copies->caveat,
               [copies, clip, &catalog = workspace.catalog(), setup = workspace.setup()](
                   const std::string& name, const Progress& progress) {
                 OutputFile file(name);
                 const std::vector<const Track*> tracks = pointers_to(copies->tracks);
                 TrackColumn column;
                 if (clip && !setup.stages.empty())
                   column = read_under_tracks(*clip, *catalog.open(setup.device), setup.stages, setup.frames,
                                              tracks, progress);
                 write_tracks_csv(file, copies->queries, tracks, column);
                 file.commit();
               });
}

void export_queries(Workspace& workspace, const QString& path) {
  const std::vector<Query> queries = workspace.points().queries();
  const bool has_corrections =
      std::ranges::any_of(queries, [](const Query& query) { return !query.corrections.empty(); });
  export_file(workspace, path, has_corrections ? "It holds no corrections; the exported tracks do." : "",
              [queries](OutputFile& file) { write_queries_csv(file, queries); });
}

void export_video(Workspace& workspace, const QString& path) {
  const auto copies = workspace.can_edit_points() ? copy_tracks(workspace) : std::make_shared<TrackCopies>();
  start_export(workspace, path, copies->caveat,
               [copies, clip = workspace.clip(), &catalog = workspace.catalog(), setup = workspace.setup()](
                   const std::string& file, const Progress& progress) {
                 OverlayVideo video(file, *clip);
                 const std::unique_ptr<Backend> backend =
                     setup.stages.empty() ? nullptr : catalog.open(setup.device);
                 const std::vector<const Track*> tracks = pointers_to(copies->tracks);
                 render_video(video, *clip, setup.frames,
                              {setup.stages, backend.get(), draw_over_video(copies->queries, tracks)},
                              progress.stop, progress.listener);
               });
}

void export_picture(Workspace& workspace, const QString& path, const QImage& picture) {
  export_file(workspace, path, {}, [picture, kind = QFileInfo(path).suffix().toLatin1()](OutputFile& file) {
    QBuffer encoded;
    if (!picture.save(&encoded, kind.constData(), 92)) file.fail("end the name in .png or .jpg");
    file.write({encoded.data().constData(), static_cast<std::size_t>(encoded.size())});
  });
}

}  // namespace phaselens::ui
