#include "ui/model/exports.h"

#include <QBuffer>
#include <QFileInfo>

#include "core/formats/html_report.h"
#include "core/formats/json_output.h"
#include "core/formats/plot_csv.h"
#include "core/formats/points_csv.h"
#include "core/formats/traces/own_trace.h"
#include "core/formats/track_files.h"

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

QString range_caveat(Workspace& workspace) {
  const QString steps = workspace.log().describe_selection();
  return steps.isEmpty() ? QString() : "It holds only the selected range, " + steps + '.';
}

using WriteCsv = void (*)(OutputFile&, std::span<const ListedRun>, TimeRange);

enum class Runs : std::uint8_t { shown, all };

void export_profiles(Workspace& workspace, const QString& path, WriteCsv write, Runs which) {
  const RunLog& log = workspace.log();
  const bool is_range = which == Runs::shown && log.selection();
  const TimeRange times = is_range ? TimeRange{log.selection()->start, log.selection()->end} : TimeRange();
  std::vector<std::shared_ptr<const Profile>> kept_alive;
  std::vector<ListedRun> runs;
  bool has_steps = false;
  for (int index = 0; index < std::ssize(log.runs()); ++index) {
    const Profile& profile = *kept_alive.emplace_back(log.runs()[index].profile);
    runs.push_back(
        {&profile, log.title_of(index).toStdString(), which == Runs::all || index == log.shown_index()});
    has_steps =
        has_steps || (runs.back().is_written && std::ranges::any_of(profile.steps, [&](const Step& step) {
                        return times.touches(step.start, step.end);
                      }));
  }
  if (!has_steps) {
    emit workspace.message(Severity::error, path + " was not written: no frame was measured there.");
    return;
  }
  export_file(workspace, path, is_range ? range_caveat(workspace) : QString(),
              [kept_alive, runs, write, times](OutputFile& file) { write(file, runs, times); });
}

// There must be a run on show.
void export_shown(Workspace& workspace, const QString& path, std::function<void(OutputFile&)> write_run,
                  std::function<void(OutputFile&, const Excerpt&)> write_excerpt) {
  const std::optional<Interval> times = workspace.log().selection();
  export_file(
      workspace, path, range_caveat(workspace),
      !times ? std::move(write_run)
             : [times, write = std::move(write_excerpt),
                profile = workspace.log().shown()->profile](OutputFile& file) {
                 const Excerpt part = take_excerpt(*profile, *times);
                 if (part.timings.empty()) file.fail("no frame was measured in the selected range");
                 write(file, part);
               });
}

struct TrackCopies {
  std::vector<Query> queries;
  std::vector<Track> tracks;
  std::vector<TrackEdits> edits;
  QString caveat;
};

QString caveat_on_tracks(Workspace& workspace) {
  const bool is_whole = workspace.player().is_live() ||
                        std::ranges::all_of(workspace.points().points(), &PointSet::Point::is_complete);
  return is_whole ? "" : "Some tracks are unfinished: run them, then export again.";
}

// From the in frame to the out frame.
std::shared_ptr<const TrackCopies> copy_tracks(Workspace& workspace) {
  const PointSet& points = workspace.points();
  auto copies = std::make_shared<TrackCopies>();
  copies->queries = points.queries();
  copies->edits = points.edits();
  copies->caveat = caveat_on_tracks(workspace);
  const FrameRange frames =
      workspace.player().has_range() ? workspace.player().range() : TrackEdits::kEveryFrame;
  for (const PointSet::Point& point : points.points())
    copies->tracks.push_back(point.edits.apply(point.tracked(), frames));
  return copies;
}

}  // namespace

void export_timings(Workspace& workspace, const QString& path) {
  export_profiles(workspace, path, write_timings_csv, Runs::shown);
}

void export_all_timings(Workspace& workspace, const QString& path) {
  export_profiles(workspace, path, write_timings_csv, Runs::all);
}

void export_spans(Workspace& workspace, const QString& path) {
  export_profiles(workspace, path, write_spans_csv, Runs::shown);
}

void export_summary(Workspace& workspace, const QString& path) {
  const RunRecord* run = workspace.log().shown();
  if (run == nullptr) return;
  export_shown(
      workspace, path, [summary = run->summary](OutputFile& file) { file.write(summary_json(summary)); },
      [](OutputFile& file, const Excerpt& part) { file.write(summary_json(part.summary)); });
}

void export_trace(Workspace& workspace, const QString& path) {
  const RunRecord* run = workspace.log().shown();
  if (run == nullptr) return;
  export_shown(
      workspace, path, [profile = run->profile](OutputFile& file) { write_chrome_trace(file, *profile); },
      [](OutputFile& file, const Excerpt& part) { write_chrome_trace(file, part.profile); });
}

void export_report(Workspace& workspace, const QString& path) {
  const RunRecord* run = workspace.log().shown();
  if (run == nullptr) return;
  Recording about = workspace.origin();
  if (about.path.empty()) about.path = workspace.title().toStdString();
  if (run->setup) about.machine = describe_machine();
  export_shown(
      workspace, path,
      [profile = run->profile, about](OutputFile& file) { file.write(html_report(*profile, about)); },
      [about](OutputFile& file, const Excerpt& part) { file.write(html_report(part, about)); });
}

void export_plot(Workspace& workspace, const QString& path, const Plot& plot) {
  export_file(workspace, path, {}, [plot](OutputFile& file) { write_plot_csv(file, plot); });
}

void export_output(Workspace& workspace, const QString& path, const Operator& kind,
                   const OutputFormat& format) {
  Setup setup = workspace.setup().leading_to(kind.spec.id);
  const Player& player = workspace.player();
  setup.frames =
      format.is_of_every_frame ? player.range() : FrameRange{player.playhead(), player.playhead() + 1};
  start_export(workspace, path, {},
               [setup, &kind, &format, &runner = workspace.runner(), clip = workspace.clip()](
                   const std::string& file, const Progress& progress) {
                 const auto spare_inputs = [&](const std::vector<std::string>& files,
                                               const std::vector<Pass>&) {
                   require_distinct({&file, 1}, files);
                 };
                 RunRequest request{*clip, setup, Purpose::export_file, progress.stop};
                 (format.is_raw ? request.raw_outputs : request.outputs)[kind.spec.id] = file;
                 const auto show_step = [&](std::int64_t done, std::int64_t total) {
                   progress.report(static_cast<double>(done) / total);
                 };
                 runner.run(request, {.on_ready = spare_inputs, .on_step = show_step});
               });
}

void export_tracks(Workspace& workspace, const QString& path) {
  const auto copies = copy_tracks(workspace);
  const auto clip = workspace.player().is_live() ? nullptr : workspace.clip();
  start_export(
      workspace, path, copies->caveat,
      [copies, clip, &runner = workspace.runner(), setup = workspace.setup(),
       seconds = workspace.saved_setup().frame_seconds](const std::string& name, const Progress& progress) {
        require_track_ending(name);
        OutputFile file(name);
        const std::vector<const Track*> tracks = pointers_to(copies->tracks);
        const TrackColumn column =
            clip ? read_under_points(runner, *clip, setup, tracks, progress) : TrackColumn();
        write_tracks(file, name, {copies->queries, tracks, copies->edits, seconds, column});
        file.commit();
      });
}

void export_measurements(Workspace& workspace, const QString& path) {
  const auto copies = copy_tracks(workspace);
  export_file(workspace, path, copies->caveat, [copies, gauge = workspace.gauge()](OutputFile& file) {
    write_measurements_csv(file, {copies->queries, pointers_to(copies->tracks)}, gauge);
  });
}

void export_queries(Workspace& workspace, const QString& path) {
  const std::vector<Query> queries = workspace.points().queries();
  const bool has_corrections =
      std::ranges::any_of(queries, [](const Query& query) { return !query.corrections.empty(); });
  export_file(workspace, path, has_corrections ? "It holds no corrections; the exported tracks do." : "",
              [queries](OutputFile& file) { write_queries_csv(file, queries); });
}

void export_video(Workspace& workspace, const QString& path, const FramePainter& paint) {
  Setup setup = workspace.setup();
  setup.frames = workspace.player().range();
  start_export(workspace, path, workspace.can_edit_points() ? caveat_on_tracks(workspace) : QString(),
               [paint, setup, clip = workspace.clip(), &runner = workspace.runner()](
                   const std::string& file, const Progress& progress) {
                 OverlayVideo video(file, *clip);
                 render_painted_video(runner, video, *clip, setup, paint, progress);
               });
}

void export_picture(Workspace& workspace, const QString& path, const QImage& picture) {
  export_file(workspace, path, {}, [picture, kind = QFileInfo(path).suffix().toLatin1()](OutputFile& file) {
    QBuffer encoded;
    if (!picture.save(&encoded, kind.constData(), 92)) file.fail("end the name in .png or .jpg");
    file.write({encoded.data().constData(), static_cast<std::size_t>(encoded.size())});
  });
}

void export_bytes(Workspace& workspace, const QString& path, const QByteArray& bytes) {
  export_file(workspace, path, {}, [bytes](OutputFile& file) {
    file.write({bytes.constData(), static_cast<std::size_t>(bytes.size())});
  });
}

}  // namespace phaselens::ui
