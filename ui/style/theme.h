#pragma once

#include <QColor>
#include <QString>

#include "core/base/image.h"
#include "core/profile/span.h"

namespace phaselens::ui {

struct Theme {
  bool is_dark;
  QColor window;
  QColor panel;
  QColor raised;
  QColor border;
  QColor text;
  QColor muted;
  QColor accent;
  QColor canvas;  // around the picture
};

const Theme& theme();

// While it lives, theme() is the light one on this thread.
class PaperColors {
 public:
  PaperColors();
  ~PaperColors();
  PaperColors(const PaperColors&) = delete;
  PaperColors& operator=(const PaperColors&) = delete;
};

// Restyles the whole application. Widgets that paint themselves get a palette change.
void apply_theme(bool dark);

QColor phase_color(Phase phase);

inline QColor to_color(Rgb color) { return {color.r, color.g, color.b}; }
inline QString to_qt(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}
QString duration_text(double milliseconds);

}  // namespace phaselens::ui
