#include "ui/model/autosaver.h"

#include <QFileInfo>

namespace phaselens::ui {
namespace {

using Fate = WorkFiles::Fate;

void save_run(RecordingWriter& writer, const RunRecord& run) {
  writer.begin_run(run.id, run.what.toStdString(), run.is_playback);
  writer.add_to_run(run.id, run.profile);
  if (run.state == RunState::finished) writer.finish_run(run.id);
}

bool has_same_strokes(const StageChoice& a, const StageChoice& b) {
  return std::ranges::all_of(a.settings.spec().parameters, [&](const Parameter& parameter) {
    return parameter.type != ParameterType::strokes ||
           a.settings.text(parameter.name) == b.settings.text(parameter.name);
  });
}

bool runs_the_same(const StageChoice& a, const StageChoice& b) {
  return a.is_on == b.is_on && a.input == b.input && a.settings.measures_same_as(b.settings);
}

// For the file that the work is kept in. It was read before whatever has been done or saved since.
void catch_up_with(Workspace& work, Contents& read) {
  read.origin.queries = work.points().queries();
  read.origin.edits = work.points().edits();
  read.origin.tracks.clear();
  for (const PointSet::Point& point : work.points().points()) read.origin.tracks.push_back(point.tracked());
  if (!work.clip()) return;
  read.runs = work.log().runs();
  // As a file gives them, since the clip may now be another.
  for (RunRecord& run : read.runs) {
    run.setup.reset();
    run.passes.clear();
  }
  read.main_run = static_cast<int>(read.runs.size()) - 1;
  while (read.main_run > 0 && read.runs[read.main_run].is_playback) --read.main_run;

  // What has not changed stays as it was read, since reading finds files that have moved.
  const SavedSetup now = work.saved_setup();
  SavedSetup& then = read.origin.setup;
  then.scale = now.scale;
  then.frames = now.frames;
  if (now.truth.path != then.truth.path) read.reference = work.reference();
  for (const StageChoice& choice : work.stages()) {
    const std::string& id = choice.settings.spec().id;
    const auto own = std::ranges::find(now.stages, id, &SavedStage::id);
    const auto saved = std::ranges::find(then.stages, id, &SavedStage::id);
    if (saved != then.stages.end() && saved->is_on == own->is_on && saved->values == own->values) continue;
    read.stages.push_back(choice);
    // These settings say how a clip is read.
    if (id == pipeline_spec().id && read.clip && read.clip->info().path == work.clip()->info().path)
      read.clip = work.clip();
  }
}

}  // namespace

Autosaver::Autosaver(Workspace& workspace) : workspace_(workspace) {
  connect(&workspace, &Workspace::opening, this, [this] {
    // The file to be opened may be one that is still being written.
    if (has_used_a_name_) write_then({});
  });
  connect(&workspace, &Workspace::closing, this, &Autosaver::on_closing);
  connect(&workspace, &Workspace::clip_changed, this, &Autosaver::on_opened);
  connect(&workspace, &Workspace::stages_changed, this, &Autosaver::note_change);
  connect(&workspace.points(), &PointSet::edited, this, &Autosaver::note_change);
  connect(&workspace.tasks(), &Tasks::changed, this, [this] {
    // What was to be kept in that file did not open, and other work must not replace it.
    if (!is_open_ && !workspace_.tasks().is_busy() && QFileInfo::exists(path_)) keep_in({});
  });
  connect(&files_, &WorkFiles::failed, this, &Autosaver::on_failure);
  connect(&files_, &WorkFiles::closing_failed, this,
          [this](const QString& message) { emit workspace_.message(Severity::error, message); });
  follow_work();
}

Autosaver::~Autosaver() { files_.let_go(Fate::closed); }

void Autosaver::follow_work() {
  const auto save_setup = [this] {
    if (RecordingWriter* writer = files_.writer()) writer->set_setup(workspace_.saved_setup());
  };
  connect(&workspace_, &Workspace::stages_changed, this, save_setup);
  connect(&workspace_, &Workspace::sources_changed, this, save_setup);
  const auto save_and_note = [this, save_setup] {
    save_setup();
    note_change();
  };
  connect(&workspace_.truth(), &TruthScorer::reference_changed, this, save_and_note);
  connect(&workspace_.player(), &Player::range_changed, this, save_and_note);
  connect(&workspace_.points(), &PointSet::scale_changed, this, save_and_note);
  connect(&workspace_.points(), &PointSet::revised, this, [this] {
    if (RecordingWriter* writer = files_.writer()) save_points(*writer);
  });
  connect(&workspace_.points(), &PointSet::stored, this, [this](std::span<const KeyedSample> samples) {
    if (RecordingWriter* writer = files_.writer()) writer->add_samples({samples.begin(), samples.end()});
  });
  const RunLog* log = &workspace_.log();
  connect(log, &RunLog::began, this, [this](const RunRecord& run) {
    if (RecordingWriter* writer = files_.writer()) save_run(*writer, run);
  });
  connect(log, &RunLog::grew, this, [this](int id, const std::shared_ptr<const Profile>& piece) {
    if (RecordingWriter* writer = files_.writer()) writer->add_to_run(id, piece);
  });
  connect(log, &RunLog::finished, this, [this](int id) {
    if (RecordingWriter* writer = files_.writer()) writer->finish_run(id);
  });
  connect(log, &RunLog::dropped, this, [this](int id) {
    if (RecordingWriter* writer = files_.writer()) writer->drop_run(id);
  });
}

void Autosaver::on_closing(Contents& next) {
  const QString next_path = QString::fromStdString(next.origin.path);
  if (is_private_path(next_path))
    next.title = QFileInfo(QString::fromStdString(next.origin.setup.input)).fileName() + ", recovered";
  if (!is_open_) return;
  const QString kept_in = path_;
  let_go(Fate::closed);
  if (kept_in.isEmpty() || next_path.isEmpty() ||
      QFileInfo(kept_in).absoluteFilePath() != QFileInfo(next_path).absoluteFilePath())
    return;
  path_ = kept_in;
  catch_up_with(workspace_, next);
}

void Autosaver::on_opened() {
  const Recording& origin = workspace_.origin();
  is_open_ = true;
  is_recovered_ = is_private_path(QString::fromStdString(origin.path));
  can_save_in_origin_ = !origin.fingerprint.empty() && !is_recovered_;
  opened_queries_ = workspace_.points().queries();
  opened_edits_ = workspace_.points().edits();
  opened_scale_ = workspace_.points().scale();
  opened_range_ = workspace_.player().range();
  opened_truth_ = workspace_.reference().path;
  opened_stages_ = workspace_.stages();
  if (is_recovered_) files_.take_over(QString::fromStdString(origin.path));
  begin();
}

void Autosaver::let_go(Fate fate) {
  files_.let_go(fate);
  path_.clear();
  is_open_ = is_modified_ = false;
  emit changed();
}

void Autosaver::discard() { let_go(Fate::discarded); }

bool Autosaver::differs_from_opened() const {
  // A clip's settings stay for the next one, and so are not lost with it.
  const bool is_recording = !workspace_.origin().fingerprint.empty();
  const bool has_other_setup =
      (workspace_.player().range() != opened_range_ && !workspace_.player().is_live()) ||
      workspace_.reference().path != opened_truth_;
  const PointSet& points = workspace_.points();
  return !std::ranges::equal(points.points(), opened_queries_, {}, &PointSet::Point::query) ||
         !std::ranges::equal(points.points(), opened_edits_, {}, &PointSet::Point::edits) ||
         points.scale() != opened_scale_ || (is_recording && has_other_setup) ||
         !std::ranges::equal(workspace_.stages(), opened_stages_,
                             is_recording ? runs_the_same : has_same_strokes);
}

void Autosaver::note_change() {
  ++changes_;
  const bool is_modified = is_open_ && path_.isEmpty() && (is_recovered_ || differs_from_opened());
  // Work that has just got a name is not safe before that file is written, and then the private one goes.
  if (path_.isEmpty()) files_.set_edited(is_modified);
  if (std::exchange(is_modified_, is_modified) != is_modified) emit changed();
}

void Autosaver::keep_in(const QString& path) {
  if (path == path_) return;
  path_ = path;
  begin();
}

bool Autosaver::save() {
  if (is_kept()) return true;
  if (!std::exchange(can_save_in_origin_, false)) return false;
  path_ = QString::fromStdString(workspace_.origin().path);
  begin(workspace_.origin().fingerprint);
  return true;
}

void Autosaver::write_then(const std::function<void()>& then) {
  // The wait says nothing of an edit, a new name or other work that came during it.
  auto go_on = [this, then, changes = changes_] {
    if (then) changes == changes_ ? then() : write_then(then);
  };
  workspace_.tasks().start("Saving", [go_on, written = files_.flush()](const Progress&) {
    written.wait();
    return go_on;
  });
}

void Autosaver::begin(const std::string& fingerprint) {
  note_change();
  emit changed();
  // Runs without a clip cannot be changed, and are in their own file already.
  if (!is_open_ || (path_.isEmpty() && !workspace_.clip())) return;
  has_used_a_name_ = has_used_a_name_ || !path_.isEmpty();
  const Recording& origin = workspace_.origin();
  files_.write_to({path_, workspace_.inputs(), fingerprint},
                  origin.path.empty() ? describe_machine() : origin.machine,
                  [this](RecordingWriter& writer) { save_everything(writer); });
}

void Autosaver::save_points(RecordingWriter& writer) {
  RecordingWriter::Points points;
  RecordingWriter::Edits edits;
  for (const PointSet::Point& point : workspace_.points().points()) {
    points.emplace_back(point.revision, point.query);
    edits.emplace_back(point.revision, point.edits);
  }
  writer.set_points(std::move(points));
  writer.set_edits(std::move(edits));
}

void Autosaver::save_everything(RecordingWriter& writer) {
  writer.set_setup(workspace_.saved_setup());
  save_points(writer);
  std::vector<KeyedSample> samples;
  for (const PointSet::Point& point : workspace_.points().points()) {
    const Track& track = point.tracked();
    for (int frame = track.frames().begin; frame < track.frames().end; ++frame) {
      if (const TrackSample* sample = track.at(frame)) samples.push_back({point.revision, frame, *sample});
    }
  }
  writer.add_samples(std::move(samples));
  for (const RunRecord& run : workspace_.log().runs()) save_run(writer, run);
}

void Autosaver::on_failure(const QString& message) {
  emit workspace_.message(
      Severity::error, message + " Your work is still in the window: File > Save as a recording keeps it.");
  keep_in({});
}

}  // namespace phaselens::ui
