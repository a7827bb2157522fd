#include <QApplication>
#include <QCommandLineParser>
#include <QFileInfo>
#include <algorithm>
#include <csignal>

#include "app/operators.h"
#include "ui/model/opening.h"
#include "ui/window/main_window.h"

namespace {

int wrong_usage(const QString& cause) {
  std::fprintf(stderr, "phaselens-ui: %s\nRun with --help for more information.\n", qUtf8Printable(cause));
  return 2;
}

bool is_data_file(const std::string& path) {
  const QFileInfo file(QString::fromStdString(path));
  return path.starts_with("rtsp://") || file.isDir() || (file.exists() && !file.isExecutable());
}

bool has_display() {
  return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
         !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
}

}  // namespace

int main(int argc, char** argv) {
  using namespace phaselens;
  // A limit on file size is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  // Without a display Qt would abort, before even --help could be answered.
  const bool can_show = has_display();
  if (!can_show) qputenv("QT_QPA_PLATFORM", "minimal");
  // Qt would take options of its own from among the program's.
  const auto dashes = static_cast<int>(std::find(argv, argv + argc, std::string_view("--")) - argv);
  const std::vector<std::string> program(argv + std::min(dashes + 1, argc), argv + argc);
  argc = dashes;
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("phaselens");
  QApplication::setApplicationName("phaselens");
  QApplication::setDesktopFileName("phaselens");
  QApplication::setApplicationVersion(PHASELENS_VERSION);

  QCommandLineParser parser;
  parser.setApplicationDescription("Shows a vision result and its cost in one window.");
  parser.addPositionalArgument(
      "file",
      "A video, an image, a folder, a .npy batch, an rtsp:// address, a recording or a trace. Without "
      "one, the built-in sample plays.",
      "[FILE]");
  parser.addPositionalArgument("command", "Your own program, to record with live charts.",
                               "[-- COMMAND [ARG...]]");
  parser.addOption({"device", "auto, cpu, cuda[:N] or opencl[:N].", "D", "auto"});
  parser.addOption(
      {"record", "Keeps points, tracks and timings in this file as they come.", "FILE.phaselens"});
  const QCommandLineOption help = parser.addHelpOption();
  const QCommandLineOption version = parser.addVersionOption();
  if (!parser.parse(QApplication::arguments())) return wrong_usage(parser.errorText());
  if (parser.isSet(help)) parser.showHelp();
  if (parser.isSet(version)) parser.showVersion();
  const std::string device = parser.value("device").toStdString();
  if (!is_device_name(device)) return wrong_usage("--device takes auto, cpu, cuda[:N] or opencl[:N].");
  if (parser.positionalArguments().size() > (program.empty() ? 1 : 0))
    return wrong_usage("It opens one file at a time.");
  if (!can_show) {
    std::fputs(
        "phaselens-ui: there is no display. Set DISPLAY, or use 'phaselens track', which needs none.\n",
        stderr);
    return 1;
  }

  ui::Workspace workspace(built_in_operators(), machine_devices(), device);
  ui::MainWindow window(workspace);
  if (program.empty() && parser.positionalArguments().isEmpty()) window.welcome();
  window.show_on_screen();
  const QString record = parser.value("record");
  if (!record.isEmpty()) window.autosaver().keep_in(record);
  // After --, a single word that is no program is a file whose name may begin with a dash.
  if (program.empty() || (program.size() == 1 && is_data_file(program.front()))) {
    ui::open_at_start(
        workspace,
        program.empty() ? parser.positionalArguments().value(0) : QString::fromStdString(program.front()),
        record);
  } else if (record.isEmpty()) {
    window.program().record({program});
  } else {
    return wrong_usage("--record does not go with a command. Save from the window once it has ended.");
  }
  window.offer_recovery();
  return QApplication::exec();
}
