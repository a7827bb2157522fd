#include "ui/model/recovery.h"

#include <QDir>
#include <QStandardPaths>
#include <QUuid>

#include "core/formats/recording/recording_place.h"

namespace phaselens::ui {
namespace {

const QString kEditedMark = ".edited";

QDir private_folder() {
  return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/phaselens";
}

QString last_discarded_path() { return private_folder().filePath("recovered.phaselens"); }

}  // namespace

QString new_private_path() {
  return private_folder().filePath("unsaved-" + QUuid::createUuid().toString(QUuid::Id128) + ".phaselens");
}

bool is_private_path(const QString& path) {
  return path == last_discarded_path() || path.startsWith(private_folder().filePath("unsaved-"));
}

void make_private_folder() { make_folder(private_folder().path().toStdString()); }

void mark_edited(const QString& path, bool is_edited) {
  QFile mark(path + kEditedMark);
  is_edited ? mark.open(QIODevice::WriteOnly) : mark.remove();
}

void remove_private_file(const QString& path) {
  if (path == last_discarded_path()) return;
  remove_recording(path.toStdString());
  mark_edited(path, false);
}

void keep_as_last_discarded(const QString& path) {
  if (path == last_discarded_path()) return;
  move_recording(path.toStdString(), last_discarded_path().toStdString());
  mark_edited(path, false);
}

Recoverable find_recoverable() {
  QString unedited;
  for (const QFileInfo& file :
       private_folder().entryInfoList({"unsaved-*.phaselens"}, QDir::Files, QDir::Time)) {
    const QString path = file.filePath();
    const bool has_writer = !PartFile::claim(path.toStdString());
    if (has_writer) continue;
    if (QFileInfo::exists(path + kEditedMark)) return {path, true};
    if (unedited.isEmpty()) unedited = path;
  }
  if (!unedited.isEmpty()) keep_as_last_discarded(unedited);
  return {QFileInfo::exists(last_discarded_path()) ? last_discarded_path() : QString(), !unedited.isEmpty()};
}

}  // namespace phaselens::ui
