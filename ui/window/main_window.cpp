#include "ui/window/main_window.h"

#include <QApplication>
#include <QDropEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QToolBar>

#include "core/ops/track/compute/track_settings.h"
#include "core/ops/track/task/early_losses.h"
#include "ui/commands/dialogs.h"
#include "ui/model/opening.h"
#include "ui/model/plain_message.h"
#include "ui/panels/findings_panel.h"
#include "ui/panels/points_panel.h"
#include "ui/panels/program_panel.h"
#include "ui/panels/stages_panel.h"
#include "ui/panels/timing_panel.h"
#include "ui/panels/track_editor.h"
#include "ui/picture/pair_view.h"
#include "ui/picture/picture_view.h"
#include "ui/picture/transport_bar.h"
#include "ui/style/icons.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"
#include "ui/window/banner.h"
#include "ui/window/command_bindings.h"
#include "ui/window/device_picker.h"
#include "ui/window/features_offer.h"
#include "ui/window/pages.h"
#include "ui/window/pretrained_command.h"
#include "ui/window/program_commands.h"
#include "ui/window/recent_files.h"
#include "ui/window/status_line.h"
#include "ui/window/welcome.h"

namespace phaselens::ui {
namespace {

constexpr int kTimingHeight = 240;
constexpr std::array kOverlayToggles{Command::trails, Command::labels, Command::magnifier};

enum CentrePage : std::uint8_t { kPicture, kStart, kRuns };

}  // namespace

MainWindow::MainWindow(Workspace& workspace) : workspace_(workspace), commands_(*this) {
  commands_[Command::dark_theme]->setChecked(QSettings().value("dark", true).toBool());
  set_dark(commands_[Command::dark_theme]->isChecked());
  setWindowTitle("PhaseLens");
  setWindowIcon(QIcon(":/icons/phaselens.svg"));
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  commands_.fill(*menuBar());
  menuBar()->findChild<QMenu*>("File")->insertMenu(commands_[Command::open_folder],
                                                   make_recent_files_menu(workspace, *this));
  build_toolbar();
  build_panels();
  build_docks();
  bind_commands({commands_, workspace, save_prompt_, experiments_, *picture_, *pair_, *timing_, *this});
  bind_window_commands();
  bind_recovery();
  bind_pretrained_command(commands_, pretrained_, *banner_);
  offer_features_on_losses(workspace, *banner_);
  bind_program_commands(commands_, program_, *this);

  connect(&workspace, &Workspace::clip_changed, this, &MainWindow::show_title);
  connect(&autosaver_, &Autosaver::changed, this, &MainWindow::show_title);
  connect(&workspace, &Workspace::clip_changed, this, [this] {
    wants_start_page_ = false;
    arrange();
  });
  connect(&workspace.tasks(), &Tasks::changed, this, &MainWindow::arrange);
  connect(&workspace, &Workspace::stages_changed, this, &MainWindow::arrange, Qt::QueuedConnection);
  connect(&program_, &ProgramController::changed, this, &MainWindow::arrange);
  connect(&workspace.player(), &Player::playing_changed, this, &MainWindow::show_play_state);
  restore_layout();
  arrange();
  picture_->setFocus();
}

// The panels go before the models that they show.
MainWindow::~MainWindow() {
  workspace_.tasks().cancel();
  delete centralWidget();
}

void MainWindow::show_on_screen() {
  // The frame's size is not known until the window is shown.
  constexpr QMargins kFrame(4, 40, 4, 4);
  const QRect room = screen()->availableGeometry();
  if (const QSize framed = size().grownBy(kFrame); framed.boundedTo(room.size()) != framed) {
    setGeometry(room.marginsRemoved(kFrame));
    setWindowState(Qt::WindowMaximized);
  }
  show();
}

void MainWindow::welcome() { welcome_->show_unless_dismissed(); }

void MainWindow::bind_recovery() {
  QAction* recover = commands_[Command::recover];
  recover->setEnabled(false);
  connect(recover, &QAction::triggered, this, [this] { open_path(workspace_, recoverable_path_); });
  connect(&autosaver_.files(), &WorkFiles::private_files_changed, this, [this] { find_recoverable(false); });
}

void MainWindow::find_recoverable(bool offers_it) {
  autosaver_.files().find_recoverable([this, offers_it](const Recoverable& found) {
    recoverable_path_ = found.path;
    commands_[Command::recover]->setEnabled(!found.path.isEmpty());
    if (offers_it && found.is_from_crash)
      banner_->offer("PhaseLens did not close properly, but your work was kept.",
                     *commands_[Command::recover]);
  });
}

void MainWindow::show_title() {
  const QString kept_in = QFileInfo(autosaver_.path()).fileName();
  // Qt shows the mark of unsaved work in place of [*].
  setWindowTitle(workspace_.title().isEmpty()
                     ? "PhaseLens"
                     : workspace_.title() + "[*]" + (kept_in.isEmpty() ? "" : ", saving to " + kept_in) +
                           " – PhaseLens");
  setWindowModified(autosaver_.is_modified());
}

void MainWindow::arrange() {
  const bool is_empty = workspace_.title().isEmpty();
  const bool is_opening = is_empty && workspace_.tasks().is_busy() && centre_->currentIndex() == kPicture;
  const bool has_picture = workspace_.clip() || workspace_.player().is_previewing() || is_opening;
  const CentrePage page = wants_start_page_ || (is_empty && !has_picture && isVisible()) ? kStart
                          : has_picture || is_empty                                      ? kPicture
                                                                                         : kRuns;
  // With no picture to show, the charts get most of the room.
  if ((page == kRuns) != (centre_->currentIndex() == kRuns)) {
    QDockWidget& timing = docks_[Command::timing_panel];
    if (page == kRuns) timing_height_ = isVisible() ? timing.height() : kTimingHeight;
    resizeDocks({&timing}, {page == kRuns ? height() * 11 / 20 : timing_height_}, Qt::Vertical);
  }
  centre_->setCurrentIndex(page);
  const bool shows_own_work = page == kPicture && !program_.is_open();
  docks_.set_applies(Command::program_panel, program_.is_open() && page != kStart);
  docks_.set_applies(Command::stages_panel, shows_own_work);
  docks_.set_applies(Command::points_panel, (shows_own_work && workspace_.stage(track_spec()).is_on) ||
                                                !workspace_.points().points().empty());
  docks_.set_applies(Command::tracks_panel, commands_[Command::points_panel]->isEnabled());
  banner_->raise();
}

void MainWindow::build_toolbar() {
  QToolBar* bar = addToolBar("Tools");
  bar->setObjectName("tools");
  bar->setMovable(false);
  bar->setIconSize({16, 16});
  const auto add = [&](QAction* action, Qt::ToolButtonStyle style) {
    QToolButton* button = make_button(action);
    button->setToolButtonStyle(style);
    bar->addWidget(button);
    return button;
  };
  add(commands_[Command::open], Qt::ToolButtonTextBesideIcon);
  add(commands_[Command::record_program], Qt::ToolButtonTextBesideIcon);
  commands_[Command::record_program]->setIconText("Record");
  add(commands_[Command::start_page], Qt::ToolButtonTextBesideIcon);
  commands_[Command::start_page]->setIconText("Cases");
  add(commands_[Command::run], Qt::ToolButtonTextBesideIcon);
  auto* exports = new QAction(themed_icon("export"), "Export", this);
  exports->setObjectName("export-button");
  QToolButton* export_button = add(exports, Qt::ToolButtonTextBesideIcon);
  export_button->setMenu(menuBar()->findChild<QMenu*>("Export"));
  export_button->setPopupMode(QToolButton::InstantPopup);
  bar->addSeparator();
  add(commands_[Command::undo], Qt::ToolButtonIconOnly);
  add(commands_[Command::redo], Qt::ToolButtonIconOnly);
  bar->addSeparator();
  device_picker_ = new DevicePicker(workspace_, *commands_[Command::four_phases]);
  bar->addWidget(device_picker_);
  addToolBarBreak();
  addToolBar(welcome_ = new Welcome(workspace_, commands_));
}

void MainWindow::build_panels() {
  picture_ = new PictureView(workspace_);
  pair_ = new PairView(workspace_, experiments_.pair());
  auto* views = new QStackedWidget;
  views->addWidget(picture_);
  views->addWidget(pair_);
  connect(&experiments_.pair(), &ResultPair::layout_changed, views, [this, views] {
    views->setCurrentIndex(experiments_.pair().layout() == PairLayout::closed ? 0 : 1);
  });
  auto* centre = new QWidget;
  QBoxLayout* layout = lay_out(*centre, QBoxLayout::TopToBottom, {}, 0);
  layout->addWidget(views, 1);
  layout->addWidget(new TransportBar(workspace_.player(), commands_));

  centre_->addWidget(centre);
  centre_->addWidget(make_start_page(commands_, experiments_));
  centre_->addWidget(make_runs_page(workspace_, commands_));
  setCentralWidget(centre_);

  auto* status = new StatusLine(workspace_, commands_);
  setStatusBar(status);
  connect(picture_, &PictureView::cursor_moved, status, &StatusLine::show_cursor);

  banner_ = new Banner(*centre_);
  connect(&workspace_, &Workspace::message, banner_, [this](Severity severity, const QString& text) {
    if (tells_of_early_losses(text.toStdString())) return;
    banner_->show_message(severity, plain_message(text, workspace_.registry()));
  });
  connect(&workspace_, &Workspace::messages_outdated, banner_, &QWidget::hide);
}

void MainWindow::build_docks() {
  constexpr auto kLeft = Qt::LeftDockWidgetArea;
  constexpr auto kRight = Qt::RightDockWidgetArea;
  constexpr auto kBottom = Qt::BottomDockWidgetArea;
  auto* findings = new FindingsPanel(workspace_.log(), experiments_);
  timing_ = new TimingPanel(workspace_, experiments_, commands_);
  const ProgramPanel program = make_program_panel(program_, commands_);
  docks_.add({Command::program_panel, program.body, kLeft, {380, 400}, program.header});
  docks_.add(
      {Command::stages_panel, new StagesPanel(workspace_, experiments_, pretrained_), kLeft, {240, 400}});
  docks_.add({Command::findings_panel, findings, kRight, {360, 240}});
  auto* points = new PointsPanel(workspace_, commands_);
  docks_.add({Command::points_panel, points, kRight, {360, 190}, points->header()});
  docks_.add({Command::timing_panel, timing_, kBottom, {900, kTimingHeight}, timing_->header()});
  auto* editor = new TrackEditor(workspace_, commands_);
  docks_.add({Command::tracks_panel, editor, kBottom, {900, kTimingHeight}, editor->header(), true});
  connect(commands_[Command::edit_tracks], &QAction::triggered, this,
          [this] { docks_.reveal(Command::tracks_panel); });
  connect(findings, &FindingsPanel::spans_wanted, timing_, &TimingPanel::point_out);
  connect(timing_, &TimingPanel::wanted, this, [this] { docks_.reveal(Command::timing_panel); });
}

void MainWindow::bind_window_commands() {
  connect(commands_[Command::quit], &QAction::triggered, this, &QWidget::close);
  connect(commands_[Command::start_page], &QAction::triggered, this, [this] {
    wants_start_page_ = !wants_start_page_;
    workspace_.player().set_playing(false);
    arrange();
  });
  connect(commands_[Command::next_device], &QAction::triggered, device_picker_, &DevicePicker::choose_next);
  connect(commands_[Command::dark_theme], &QAction::triggered, this, [this](bool dark) {
    QSettings().setValue("dark", dark);
    set_dark(dark);
    findChild<QAction*>("export-button")->setIcon(themed_icon("export"));
  });
  connect(commands_[Command::shortcuts], &QAction::triggered, this,
          [this] { show_text(*this, "Keyboard shortcuts", commands_.describe_shortcuts()); });
  connect(commands_[Command::about], &QAction::triggered, this, [this] {
    show_text(
        *this, "About PhaseLens",
        "<h3>PhaseLens " + QApplication::applicationVersion() +
            "</h3><p>Shows a vision result and its cost in one window.</p><p>Its own code is MIT-licensed. "
            "This program links<br>Qt Charts, so as a whole it is under the GPL, version 3.</p>");
  });
}

void MainWindow::restore_layout() {
  const QSettings saved;
  if (!restoreGeometry(saved.value("geometry").toByteArray()))
    resize(QSize(1500, 920).boundedTo(screen()->availableSize()));
  docks_.restore();
  // The saved layout has it as it was on closing.
  welcome_->hide();
  for (const Command toggle : kOverlayToggles) {
    QAction* action = commands_[toggle];
    if (saved.value(action->iconText().toLower(), action->isChecked()).toBool() != action->isChecked())
      action->trigger();
  }
}

// Without a picture the panels are arranged for the charts, which is not the user's doing.
void MainWindow::save_layout() const {
  QSettings saved;
  saved.setValue("geometry", saveGeometry());
  for (const Command toggle : kOverlayToggles)
    saved.setValue(commands_[toggle]->iconText().toLower(), commands_[toggle]->isChecked());
  docks_.save(centre_->currentIndex() == kPicture);
}

void MainWindow::set_dark(bool dark) {
  apply_theme(dark);
  commands_.load_icons();
  show_play_state();
}

void MainWindow::show_play_state() {
  commands_[Command::play]->setIcon(themed_icon(workspace_.player().is_playing() ? "pause" : "play"));
}

// A dropdown that has been tabbed to takes letters and digits, to choose an item by its name.
bool MainWindow::event(QEvent* event) {
  if (event->type() != QEvent::ShortcutOverride || qobject_cast<QComboBox*>(focusWidget()) == nullptr)
    return QMainWindow::event(event);
  const auto* key = static_cast<QKeyEvent*>(event);
  event->setAccepted(!key->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier) &&
                     !key->text().isEmpty() && key->text().front().isLetterOrNumber());
  return true;
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (event->mimeData()->hasUrls()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  const QUrl url = event->mimeData()->urls().value(0);
  const QString path = url.isLocalFile() ? url.toLocalFile() : url.toString();
  const bool is_table =
      path.endsWith(".csv", Qt::CaseInsensitive) || path.endsWith(".tsv", Qt::CaseInsensitive);
  if (is_table && workspace_.clip()) {
    load_queries(workspace_, path);
  } else if (const QUrl second = event->mimeData()->urls().value(1); second.isLocalFile()) {
    open_pair(workspace_, path, second.toLocalFile());
  } else {
    open_path(workspace_, path);
  }
  event->acceptProposedAction();
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (!std::exchange(may_close_, false) && (autosaver_.is_modified() || autosaver_.is_kept())) {
    event->ignore();
    // Saving would wait its turn behind them.
    if (autosaver_.is_kept()) workspace_.tasks().cancel();
    save_prompt_.confirm([this] {
      may_close_ = true;
      close();
    });
    return;
  }
  save_layout();
  workspace_.player().set_playing(false);
  workspace_.engine().cancel();
}

}  // namespace phaselens::ui
