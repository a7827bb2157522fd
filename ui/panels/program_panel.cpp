#include "ui/panels/program_panel.h"

#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QRegularExpression>
#include <QScrollBar>

#include "core/base/text.h"
#include "ui/commands/commands.h"
#include "ui/model/program_controller.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

constexpr int kMostLines = 5000;
constexpr int kLongestLine = 2000;

// Colours are dropped, and a progress bar redraws its line as in a terminal.
void append_output(QPlainTextEdit& view, QString text) {
  static const QRegularExpression kEscape(R"(\x1b\[[0-9;?]*[A-Za-z])");
  QScrollBar& bar = *view.verticalScrollBar();
  const bool follows = bar.value() == bar.maximum();
  QTextCursor cursor(view.document());
  cursor.movePosition(QTextCursor::End);
  cursor.beginEditBlock();
  const QStringList lines = text.remove(kEscape).replace("\r\n", "\n").split('\n');
  for (qsizetype i = std::max<qsizetype>(0, lines.size() - kMostLines); i < lines.size(); ++i) {
    if (i > 0) cursor.insertBlock();
    if (lines[i].contains('\r')) cursor.movePosition(QTextCursor::StartOfBlock, QTextCursor::KeepAnchor);
    cursor.insertText(lines[i]
                          .section('\r', -1, -1, QString::SectionSkipEmpty)
                          .left(std::max(0, kLongestLine - cursor.positionInBlock())));
  }
  cursor.endEditBlock();
  if (follows) bar.setValue(bar.maximum());
}

}  // namespace

ProgramPanel make_program_panel(ProgramController& program, const Commands& commands) {
  auto* panel = new QWidget;
  style_as_panel(*panel);
  panel->setMinimumWidth(280);
  QLabel* state = make_label("Program", "muted");
  state->setObjectName("program-state");
  auto* title = new QWidget;
  QBoxLayout* header = lay_out(*title, QBoxLayout::LeftToRight, {12, 0, 0, 0}, 2);
  header->addWidget(state, 1);
  for (const Command command : {Command::stop_program, Command::run_program_again}) {
    QToolButton* button = make_button(commands[command]);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    header->addWidget(button);
  }
  commands[Command::stop_program]->setIconText("Stop");
  commands[Command::run_program_again]->setIconText("Run again");
  QLabel* line = make_paragraph({}, "muted");
  line->setMinimumWidth(1);
  auto* output = new QPlainTextEdit;
  output->setObjectName("program-output");
  output->setReadOnly(true);
  output->setFocusPolicy(Qt::ClickFocus);
  output->setMaximumBlockCount(kMostLines);
  output->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  output->setPlaceholderText("Its output appears here.");

  QBoxLayout* layout = lay_out(*panel, QBoxLayout::TopToBottom, {12, 6, 8, 8}, 4);
  layout->addWidget(line);
  layout->addWidget(output, 1);
  QObject::connect(&program, &ProgramController::started, output, &QPlainTextEdit::clear);
  QObject::connect(&program, &ProgramController::wrote, output,
                   [output](const QString& text) { append_output(*output, text); });
  QObject::connect(&program, &ProgramController::changed, panel, [=, &program] {
    state->setText(program.is_running() ? "Recording…" : "Program");
    line->setText(to_qt(shorten(program.command().text(), 300)));
  });
  return {panel, title};
}

}  // namespace phaselens::ui
