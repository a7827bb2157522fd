#pragma once

#include <QWidget>
#include <functional>

namespace phaselens::ui {

// None of these blocks: playback and runs go on behind them. `chosen` is not called on Cancel.

using PathChosen = std::function<void(const QString&)>;

void ask_file_to_open(QWidget& parent, const QString& title, const QString& filter, const PathChosen& chosen);
void ask_folder_to_open(QWidget& parent, const QString& title, const PathChosen& chosen);
// The suggested name's ending is added to a name that has none.
void ask_file_to_save(QWidget& parent, const QString& title, const QString& suggestion,
                      const PathChosen& chosen);
// Cancels those that are open. False if there was none.
bool cancel_save_dialogs(QWidget& parent);

void ask_address(QWidget& parent, const PathChosen& chosen);
void ask_grid_side(QWidget& parent, bool in_box, const std::function<void(int)>& chosen);

void ask_choice(QWidget& parent, const QString& question, const QStringList& answers,
                const std::function<void(int)>& chosen);

void show_text(QWidget& parent, const QString& title, const QString& rich_text);

}  // namespace phaselens::ui
