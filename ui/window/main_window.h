#pragma once

#include <QMainWindow>
#include <QStackedWidget>

#include "ui/commands/commands.h"
#include "ui/model/autosaver.h"
#include "ui/model/experiment_controller.h"
#include "ui/model/pretrained_controller.h"
#include "ui/model/program_controller.h"
#include "ui/window/docks.h"
#include "ui/window/save_prompt.h"

namespace phaselens::ui {

class Banner;
class DevicePicker;
class PairView;
class PictureView;
class TimingPanel;
class Welcome;

// Arranges the panels around the picture. The workspace must outlive it.
class MainWindow : public QMainWindow {
 public:
  explicit MainWindow(Workspace& workspace);
  ~MainWindow() override;

  // Maximised, if with its frame it would not fit the screen.
  void show_on_screen();

  // Unless it has been dismissed before.
  void welcome();

  Autosaver& autosaver() { return autosaver_; }
  ProgramController& program() { return program_; }
  // If a crash has left work behind.
  void offer_recovery() { find_recoverable(true); }

  const Commands& commands() const { return commands_; }
  PictureView& picture() const { return *picture_; }

 protected:
  bool event(QEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;
  void closeEvent(QCloseEvent* event) override;

 private:
  void build_toolbar();
  void build_panels();
  void build_docks();
  void bind_window_commands();
  void bind_recovery();
  void find_recoverable(bool offers_it);
  void restore_layout();
  void save_layout() const;
  void set_dark(bool dark);
  void show_play_state();
  void show_title();
  void arrange();

  Workspace& workspace_;
  Autosaver autosaver_{workspace_};
  SavePrompt save_prompt_{workspace_, autosaver_, *this};
  QString recoverable_path_;
  bool may_close_ = false;
  ExperimentController experiments_{workspace_};
  PretrainedController pretrained_{workspace_};
  ProgramController program_{workspace_, experiments_};
  Commands commands_;
  QStackedWidget* centre_ = new QStackedWidget;
  Docks docks_{*this, commands_};
  int timing_height_ = 0;  // beside a picture
  TimingPanel* timing_ = nullptr;
  Banner* banner_ = nullptr;
  bool wants_start_page_ = false;
  PictureView* picture_ = nullptr;
  PairView* pair_ = nullptr;
  DevicePicker* device_picker_ = nullptr;
  Welcome* welcome_ = nullptr;
};

}  // namespace phaselens::ui
