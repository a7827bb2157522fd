#include "ui/style/theme.h"

#include <QApplication>
#include <QFile>
#include <QFont>
#include <QPalette>

#include "core/base/text.h"

// Resources in a static library are only linked in when named, and that must be outside any namespace.
static void link_resources() { Q_INIT_RESOURCE(resources); }
#include "core/profile/phase_colors.h"

namespace phaselens::ui {
namespace {

const Theme kDark{true, 0x15171c, 0x1c1f26, 0x2a2e38, 0x343945, 0xe6e8ee, 0x9aa2b2, 0x6ea8fe, 0x0d0e12};
const Theme kLight{false, 0xeef0f4, 0xffffff, 0xf1f3f7, 0xd3d7df, 0x1c2028, 0x5d6676, 0x1f66d6, 0xdde0e6};
const Theme* current = &kDark;
thread_local bool is_on_paper = false;

QPalette palette_of(const Theme& colors) {
  QPalette palette(colors.raised, colors.window);
  palette.setColor(QPalette::Base, colors.panel);
  palette.setColor(QPalette::AlternateBase, colors.raised);
  palette.setColor(QPalette::ToolTipBase, colors.raised);
  palette.setColor(QPalette::Highlight, colors.accent);
  palette.setColor(QPalette::HighlightedText, colors.panel);
  palette.setColor(QPalette::Link, colors.accent);
  palette.setColor(QPalette::PlaceholderText, colors.muted);
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, colors.text);
    palette.setColor(QPalette::Disabled, role, colors.muted);
  }
  return palette;
}

QString style_sheet_of(const Theme& colors) {
  QFile file(":/theme.qss");
  if (!file.open(QIODevice::ReadOnly)) return {};
  QString sheet = QString::fromUtf8(file.readAll());
  const std::initializer_list<std::pair<const char*, QColor>> names{
      {"@window", colors.window}, {"@panel", colors.panel}, {"@raised", colors.raised},
      {"@border", colors.border}, {"@text", colors.text},   {"@muted", colors.muted},
      {"@accent", colors.accent}};
  for (const auto& [name, color] : names) sheet.replace(name, color.name());
  return sheet;
}

}  // namespace

const Theme& theme() { return is_on_paper ? kLight : *current; }

PaperColors::PaperColors() { is_on_paper = true; }
PaperColors::~PaperColors() { is_on_paper = false; }

void apply_theme(bool dark) {
  link_resources();
  current = dark ? &kDark : &kLight;
  if (qApp->styleSheet().isEmpty()) {
    QApplication::setStyle("Fusion");
    QFont font = QApplication::font();
    font.setFamilies({"Inter", font.family()});
    font.setPointSizeF(9);
    QApplication::setFont(font);
  }
  QApplication::setPalette(palette_of(*current));
  qApp->setStyleSheet(style_sheet_of(*current));
}

QColor phase_color(Phase phase) {
  return phase == Phase::idle && theme().is_dark ? QColor(0x262a33) : to_color(kPhaseColorsOnLight[phase]);
}

QString duration_text(double milliseconds) { return to_qt(format_duration(milliseconds)); }

}  // namespace phaselens::ui
