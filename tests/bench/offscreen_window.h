#pragma once

#include <QApplication>

#include "app/operators.h"
#include "tests/support/files.h"
#include "ui/window/main_window.h"

namespace phaselens::bench {

template <class Condition>
void process_events_until(const Condition& condition) {
  while (!condition()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

// The real window, with no display and none of the user's settings.
struct OffscreenWindow {
  struct Home : test::TempFolder {
    Home() {
      qputenv("QT_QPA_PLATFORM", "offscreen");
      for (const char* name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"})
        qputenv(name, path().c_str());
    }
  };

  explicit OffscreenWindow(QSize size) {
    window.resize(size);
    window.show();
  }

  const Home folder;
  int no_arguments = 0;
  const QApplication application{no_arguments, nullptr};
  ui::Workspace workspace{built_in_operators(), machine_devices(), "cpu"};
  ui::MainWindow window{workspace};
};

}  // namespace phaselens::bench
