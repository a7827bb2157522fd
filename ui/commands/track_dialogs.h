#pragma once

#include <QWidget>
#include <functional>

namespace phaselens::ui {

// As those in dialogs.h, none of these blocks, and `chosen` is not called on Cancel.

void ask_text(QWidget& parent, const QString& title, const QString& question, const QString& suggestion,
              const std::function<void(const QString&)>& chosen);
void ask_color(QWidget& parent, const QColor& suggestion, const std::function<void(const QColor&)>& chosen);
void ask_trail_frames(QWidget& parent, int suggestion, const std::function<void(int)>& chosen);
// What a line of so many pixels measures in the scene.
void ask_length(QWidget& parent, double pixels,
                const std::function<void(double length, const QString& unit)>& chosen);

}  // namespace phaselens::ui
