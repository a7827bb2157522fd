#include <gtest/gtest.h>

#include <QApplication>

#include "app/operators.h"
#include "tests/support/files.h"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // The user's own settings stay out of it, and no display is needed.
  const phaselens::test::TempFolder home;
  qputenv("XDG_CONFIG_HOME", home.path().c_str());
  qputenv("XDG_DATA_HOME", home.path().c_str());
  qputenv("QT_QPA_PLATFORM", qEnvironmentVariable("PHASELENS_TEST_PLATFORM", "offscreen").toUtf8());
  qputenv("QT_QPA_PLATFORMTHEME", "");
  // PoCL sets a variable as it starts. After ours, that frees an array which another thread's getenv may be
  // in.
  static_cast<void>(phaselens::machine_devices().list());
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("phaselens");
  return RUN_ALL_TESTS();
}
