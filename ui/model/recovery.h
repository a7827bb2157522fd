#pragma once

#include <QString>

namespace phaselens::ui {

// The private folder where work that has no name is kept, and found again after a crash.

// These two touch no file.
QString new_private_path();
bool is_private_path(const QString& path);

// The rest are not for the GUI thread.

void make_private_folder();
// A file with edits is kept through any number of crashes, until it has been opened again.
void mark_edited(const QString& path, bool is_edited);
void remove_private_file(const QString& path);
// It can be recovered until the next one takes its place.
void keep_as_last_discarded(const QString& path);

struct Recoverable {
  QString path;  // empty if there is nothing
  bool is_from_crash = false;
};

// The newest edited work whose window is gone. Otherwise what a crash left unedited, or the last discarded.
Recoverable find_recoverable();

}  // namespace phaselens::ui
