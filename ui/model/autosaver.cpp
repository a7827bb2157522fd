#include "ui/model/autosaver.h"

#include <QDir>
#include <QStandardPaths>
#include <QUuid>

namespace phaselens::ui {
namespace {

const QString kLock = ".lock";
const QString kJournal = "-journal";

QDir private_folder() {
  QDir folder(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/phaselens");
  folder.mkpath(".");
  return folder;
}

}  // namespace

Autosaver::Autosaver(Workspace& workspace)
    : workspace_(workspace),
      private_path_(
          private_folder().filePath("unsaved-" + QUuid::createUuid().toString(QUuid::Id128) + ".phaselens")),
      lock_(private_path_ + kLock) {
  lock_.tryLock();
  connect(&workspace, &Workspace::closing, this, [this] {
    if (workspace_.title().isEmpty()) return;
    end();
    path_.clear();
    emit path_changed();
  });
  connect(&workspace, &Workspace::clip_changed, this, &Autosaver::begin);
  const auto save_setup = [this] {
    if (writer_) writer_->set_setup(workspace_.saved_setup());
  };
  connect(&workspace, &Workspace::stages_changed, this, save_setup);
  connect(&workspace.points(), &PointSet::revised, this, &Autosaver::save_points);
  connect(&workspace.points(), &PointSet::stored, this, [this](std::span<const KeyedSample> samples) {
    if (writer_) writer_->add_samples({samples.begin(), samples.end()});
  });
  connect(&workspace.log(), &RunLog::began, this, &Autosaver::save_run);
  connect(&workspace.log(), &RunLog::grew, this, [this](int id, const std::shared_ptr<const Profile>& piece) {
    if (writer_) writer_->add_to_run(id, piece);
  });
  connect(&workspace.log(), &RunLog::dropped, this, [this](int id) {
    if (writer_) writer_->drop_run(id);
  });
}

Autosaver::~Autosaver() { end(); }

void Autosaver::keep_in(const QString& path) {
  if (path == path_ && writer_) return;
  end();
  path_ = path;
  emit path_changed();
  if (!workspace_.title().isEmpty()) begin();
}

void Autosaver::begin() try {
  // Runs without a clip cannot be changed, and are in their own file already.
  if (path_.isEmpty() && !workspace_.clip()) return;
  const std::string path = (path_.isEmpty() ? private_path_ : path_).toStdString();
  require_distinct({&path, 1}, workspace_.inputs());
  const Recording& origin = workspace_.origin();
  writer_ =
      std::make_unique<RecordingWriter>(path, origin.path.empty() ? describe_machine() : origin.machine);
  writer_->set_setup(workspace_.saved_setup());
  save_points();
  std::vector<KeyedSample> samples;
  for (const PointSet::Point& point : workspace_.points().points()) {
    for (int frame = point.track.frames().begin; frame < point.track.frames().end; ++frame) {
      if (const TrackSample* sample = point.track.at(frame))
        samples.push_back({point.revision, frame, *sample});
    }
  }
  writer_->add_samples(std::move(samples));
  for (const RunRecord& run : workspace_.log().runs()) save_run(run);
  writer_->start([this, generation = ++generation_](const std::string& message) {
    post(this, [this, generation, message] {
      if (generation == generation_) report_failure(QString::fromStdString(message));
    });
  });
} catch (const std::exception& failure) {
  report_failure(QString::fromUtf8(explain(failure)));
}

void Autosaver::end() {
  ++generation_;
  try {
    if (writer_) writer_->close();
  } catch (const std::exception& failure) {
    if (!path_.isEmpty()) emit workspace_.message(Severity::error, QString::fromUtf8(explain(failure)));
  }
  writer_.reset();
  QFile::remove(private_path_);
}

void Autosaver::save_points() {
  if (!writer_) return;
  RecordingWriter::Points points;
  for (const PointSet::Point& point : workspace_.points().points())
    points.emplace_back(point.revision, point.query);
  writer_->set_points(std::move(points));
}

void Autosaver::save_run(const RunRecord& run) {
  if (!writer_) return;
  writer_->begin_run(run.id, run.what.toStdString(), run.is_playback);
  writer_->add_to_run(run.id, run.profile);
}

void Autosaver::report_failure(const QString& message) {
  writer_.reset();
  emit workspace_.message(
      Severity::error, message + " Your work is still in the window: File > Save as a recording keeps it.");
  if (std::exchange(path_, {}).isEmpty()) return;
  emit path_changed();
  begin();
}

QString Autosaver::recovered_path() { return private_folder().filePath("recovered.phaselens"); }

bool Autosaver::take_leftover() {
  for (const QFileInfo& file :
       private_folder().entryInfoList({"unsaved-*.phaselens"}, QDir::Files, QDir::Time)) {
    QLockFile lock(file.filePath() + kLock);
    // Only a lock whose owner is gone counts as stale.
    lock.setStaleLockTime(0);
    if (!lock.tryLock()) continue;
    for (const QString& ending : {kJournal, QString()}) {
      QFile::remove(recovered_path() + ending);
      QFile::rename(file.filePath() + ending, recovered_path() + ending);
    }
    return true;
  }
  return false;
}

}  // namespace phaselens::ui
