#include "ui/window/pages.h"

#include <QScrollArea>

#include "core/base/text.h"
#include "ui/commands/commands.h"
#include "ui/model/experiment_controller.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

// Gives the column to fill.
QBoxLayout* lay_out_page(QScrollArea& page, const char* name) {
  auto* column = new QWidget;
  column->setMaximumWidth(780);
  auto* content = new QWidget;
  for (QWidget* part : {content, static_cast<QWidget*>(&page)}) part->setProperty("role", "page");
  lay_out(*content, QBoxLayout::LeftToRight, {24, 12, 24, 12}, 0)->addWidget(column, 1, Qt::AlignVCenter);
  page.setObjectName(name);
  page.setWidget(content);
  page.setWidgetResizable(true);
  page.setFocusPolicy(Qt::NoFocus);
  return lay_out(*column, QBoxLayout::TopToBottom, {}, 8);
}

QPushButton* make_command_button(const QString& text, QAction* action) {
  auto* button = new QPushButton(text);
  button->setFocusPolicy(Qt::TabFocus);
  QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
  return button;
}

QPushButton* make_case_card(const Case& which, ExperimentController& experiments) {
  QPushButton* card = make_card(to_qt(which.title), to_qt(which.story));
  card->setObjectName("case." + to_qt(which.name));
  QObject::connect(card, &QPushButton::clicked, &experiments, [&] { experiments.run_case(which); });
  return card;
}

QString describe_runs(Workspace& workspace) {
  constexpr std::array kSources{"Measured by PhaseLens",
                                "A PyTorch trace",
                                "An Nsight Systems trace",
                                "An ONNX Runtime profile",
                                "A profile from JAX or TensorFlow",
                                "A TensorFlow timeline",
                                "Times from trtexec",
                                "A Chrome trace",
                                "Recorded by PhaseLens"};
  const RunRecord* run = workspace.log().shown();
  if (run == nullptr) return "It holds no timings.";
  const Summary& summary = run->summary;
  const DeviceTotals& totals = summary.totals;
  QString text =
      QString("%1: %2 in %3; %4.")
          .arg(kSources.at(static_cast<std::size_t>(summary.origin)),
               to_qt(counted(summary.frames, summary.origin == Origin::phaselens ? "frame" : "step")),
               duration_text(summary.wall_ms), to_qt(summary.device.name));
  if (totals.kernel_count == 0) return text;
  return text + QString(" The device ran %1, and was busy for %2.")
                    .arg(to_qt(counted(totals.kernel_count, "kernel")), duration_text(totals.device_busy_ms));
}

}  // namespace

QWidget* make_start_page(const Commands& commands, ExperimentController& experiments) {
  auto* page = new QScrollArea;
  QBoxLayout* column = lay_out_page(*page, "start-page");
  column->addWidget(make_label("Where does the time go?", "title"));
  column->addWidget(make_paragraph(
      "Drop a video, an image, a recording, or a trace from PyTorch, JAX or Nsight Systems.", "muted"));
  auto* buttons = new QHBoxLayout;
  buttons->addWidget(make_command_button("Open…", commands[Command::open]));
  buttons->addWidget(make_command_button("Record a program…", commands[Command::record_program]));
  buttons->addWidget(make_command_button("Play the sample", commands[Command::open_sample]));
  buttons->addStretch();
  column->addLayout(buttons);
  column->addSpacing(12);
  column->addWidget(make_paragraph(
      "Or see a well-known trouble measured on this machine, before and after its cure:", "muted"));
  auto* cards = new QGridLayout;
  cards->setSpacing(8);
  for (int i = 0; i < std::ssize(cases()); ++i)
    cards->addWidget(make_case_card(cases()[i], experiments), i / 2, i % 2);
  column->addLayout(cards);
  return page;
}

QWidget* make_runs_page(Workspace& workspace, const Commands& commands) {
  auto* page = new QScrollArea;
  QBoxLayout* column = lay_out_page(*page, "runs-page");
  QLabel* title = make_paragraph({}, "title");
  QLabel* facts = make_paragraph({});
  QLabel* notes = make_paragraph({}, "muted");
  notes->setObjectName("runs-notes");
  QPushButton* locate = make_command_button("Locate the video…", commands[Command::locate_input]);
  for (QLabel* label : {title, facts, notes}) column->addWidget(label);
  column->addWidget(locate, 0, Qt::AlignLeft);
  const auto refresh = [=, &workspace] {
    if (workspace.clip()) return;
    const Recording& origin = workspace.origin();
    std::vector<std::string> lines = workspace.log().shown() != nullptr
                                         ? workspace.log().shown()->summary.caveats
                                         : std::vector<std::string>();
    if (const RunRecord* run = workspace.log().shown();
        run != nullptr && run->summary.origin == Origin::recorded_program && run->summary.description) {
      for (const StageReport& report : run->summary.description->reports)
        lines.insert(lines.begin(), report.lines);
    }
    if (!origin.machine.empty()) lines.push_back(origin.machine);
    if (!origin.setup.input.empty())
      lines.push_back("Its input, " + origin.setup.input +
                      ", is not here as it was recorded. The timings need none.");
    title->setText(workspace.title());
    facts->setText(describe_runs(workspace));
    notes->setText(to_qt(join(lines, "\n")));
    locate->setVisible(!origin.setup.input.empty());
  };
  QObject::connect(&workspace, &Workspace::clip_changed, page, refresh);
  QObject::connect(&workspace.log(), &RunLog::shown_changed, page, refresh);
  return page;
}

}  // namespace phaselens::ui
