#include "ui/window/docks.h"

#include <QSettings>
#include <QTimer>

#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

// Dragging it moves the panel, and a double click floats it.
QWidget* make_title_bar(const Panel& panel, QAction& toggle) {
  auto* bar = new QWidget;
  bar->setProperty("role", "title-bar");
  QBoxLayout* layout = lay_out(*bar, QBoxLayout::LeftToRight, {panel.header != nullptr ? 0 : 12, 0, 4, 0}, 4);
  layout->addWidget(panel.header != nullptr ? panel.header : make_label(toggle.iconText(), "muted"), 1);
  auto* close = new QToolButton;
  close->setObjectName("close");
  close->setIcon(QIcon(":/icons/close.svg"));
  close->setIconSize({12, 12});
  close->setToolTip("Close " + toggle.toolTip());
  close->setFocusPolicy(Qt::NoFocus);
  QObject::connect(close, &QToolButton::clicked, &toggle, [&toggle] { toggle.setChecked(false); });
  layout->addWidget(close);
  return bar;
}

}  // namespace

Docks::Docks(QMainWindow& window, const Commands& commands) : window_(window), commands_(commands) {
  window.setDockOptions(QMainWindow::AllowNestedDocks | QMainWindow::AllowTabbedDocks);
  connect(commands[Command::reset_layout], &QAction::triggered, this, &Docks::reset);
}

Docks::~Docks() {
  for (const Entry& entry : entries_) delete entry.dock;
}

void Docks::add(const Panel& panel) {
  QAction* toggle = commands_[panel.toggle];
  auto* dock = new QDockWidget(toggle->iconText(), &window_);
  dock->setObjectName(toggle->iconText().toLower().replace(' ', '-') + "-dock");
  dock->setTitleBarWidget(make_title_bar(panel, *toggle));
  dock->setWidget(panel.widget);
  const Entry entry = entries_.emplace_back(panel, dock);
  connect(toggle, &QAction::toggled, dock, [this, entry](bool is_open) {
    // Its key first brings a covered tab to the front.
    const bool is_covered = entry.dock->isVisible() && entry.dock->visibleRegion().isEmpty();
    is_open || is_covered ? reveal(entry.panel.toggle) : show_if_wanted(entry);
  });
}

Docks::Entry& Docks::entry_of(Command toggle) {
  return *std::ranges::find(entries_, toggle, [](const Entry& entry) { return entry.panel.toggle; });
}

void Docks::show_if_wanted(const Entry& entry) const {
  const QAction* toggle = commands_[entry.panel.toggle];
  entry.dock->setVisible(toggle->isEnabled() && toggle->isChecked());
}

void Docks::set_applies(Command toggle, bool applies) {
  commands_[toggle]->setEnabled(applies);
  show_if_wanted(entry_of(toggle));
}

void Docks::reveal(Command toggle) {
  commands_[toggle]->setChecked(true);
  show_if_wanted(entry_of(toggle));
  entry_of(toggle).dock->raise();
}

void Docks::reset() {
  QList<QDockWidget*> docks;
  QList<int> widths;
  QList<int> heights;
  // Two tabs that stood side by side for a moment would widen the window.
  for (const Entry& entry : entries_) window_.removeDockWidget(entry.dock);
  for (const Entry& entry : entries_) {
    const auto& [panel, dock] = entry;
    dock->setFloating(false);
    panel.is_tab ? window_.tabifyDockWidget(docks.back(), dock) : window_.addDockWidget(panel.area, dock);
    commands_[panel.toggle]->setChecked(true);
    show_if_wanted(entry);
    if (panel.is_tab) {
      docks.back()->raise();
      continue;
    }
    docks << dock;
    widths << panel.size.width();
    heights << std::max(panel.size.height(),
                        panel.area == Qt::BottomDockWidgetArea ? window_.height() * 3 / 10 : 0);
  }
  window_.resizeDocks(docks, widths, Qt::Horizontal);
  window_.resizeDocks(docks, heights, Qt::Vertical);
}

void Docks::restore() {
  reset();
  const QSettings saved;
  // Sizes that are set before the window is shown do not hold.
  if (!window_.restoreState(saved.value("docks").toByteArray())) QTimer::singleShot(0, this, &Docks::reset);
  const QStringList closed = saved.value("closed-docks").toStringList();
  for (const Entry& entry : entries_) {
    commands_[entry.panel.toggle]->setChecked(!closed.contains(entry.dock->objectName()));
    show_if_wanted(entry);
  }
}

void Docks::save(bool with_sizes) const {
  QStringList closed;
  for (const auto& [panel, dock] : entries_) {
    if (!commands_[panel.toggle]->isChecked()) closed << dock->objectName();
  }
  QSettings saved;
  saved.setValue("closed-docks", closed);
  if (with_sizes) saved.setValue("docks", window_.saveState());
}

}  // namespace phaselens::ui
