#include "ui/window/status_line.h"

#include <QFileInfo>

#include "core/base/text.h"
#include "ui/commands/commands.h"
#include "ui/model/workspace.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

constexpr int kBarSteps = 1000;

QString describe_activity(Workspace& workspace) {
  const RunEngine& engine = workspace.engine();
  if (engine.progress() >= 0) return "Running";
  if (engine.kernels_compiled() > 0)
    return QString("Compiling kernels: %1 ready").arg(engine.kernels_compiled());
  return workspace.device().starts_with("opencl") ? "Compiling kernels" : "Waiting for the first frame";
}

}  // namespace

StatusLine::StatusLine(Workspace& workspace, const Commands& commands)
    : workspace_(workspace),
      figures_(make_label({})),
      place_(make_label({}, "muted")),
      activity_(make_label({})) {
  setSizeGripEnabled(false);
  figures_->setObjectName("headline");
  figures_->setIndent(8);
  figures_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  place_->setObjectName("cursor");
  place_->setContentsMargins(12, 0, 8, 0);
  activity_->setObjectName("activity");
  bar_->setTextVisible(false);
  bar_->setFixedWidth(160);
  QToolButton* cancel = make_button(commands[Command::stop]);
  cancel->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  cancel->setStyleSheet("padding: 0 5px");
  progress_->setObjectName("progress");
  QBoxLayout* layout = lay_out(*progress_, QBoxLayout::LeftToRight, {}, 8);
  for (QWidget* part : std::initializer_list<QWidget*>{activity_, bar_, cancel}) layout->addWidget(part);
  addWidget(figures_, 1);
  addPermanentWidget(progress_);
  addPermanentWidget(place_);
  setFixedHeight(fontMetrics().height() + 13);

  connect(&workspace.log(), &RunLog::shown_changed, this, &StatusLine::show_figures);
  connect(&workspace.engine(), &RunEngine::changed, this, &StatusLine::show_progress);
  connect(&workspace.tasks(), &Tasks::changed, this, &StatusLine::show_progress);
  connect(&workspace, &Workspace::clip_changed, this, [this] { show_cursor(std::nullopt); });
  connect(&workspace.player(), &Player::picture_changed, this, [this] {
    if (!has_cursor_) show_cursor(std::nullopt);
  });
  show_progress();
}

void StatusLine::show_cursor(std::optional<QPointF> position) {
  has_cursor_ = position.has_value();
  if (position) {
    QString text = QString("x %1   y %2").arg(position->x(), 0, 'f', 1).arg(position->y(), 0, 'f', 1);
    for (const Layer& layer : workspace_.player().shown().layers) text += "   " + layer.reading_at(*position);
    place_->setText(text.trimmed());
  } else if (const auto& clip = workspace_.clip()) {
    const ClipInfo& info = clip->info();
    QStringList parts;
    if (const int frame = workspace_.player().playhead(); frame < std::ssize(info.frame_files))
      parts << fontMetrics().elidedText(QFileInfo(to_qt(info.frame_files[frame])).fileName(), Qt::ElideLeft,
                                        280);
    if (const std::optional<GreyRange> range = clip->grey_range()) parts << to_qt(describe_range(*range));
    parts << QString("%1 × %2").arg(info.size.width).arg(info.size.height);
    place_->setText(parts.join("  ·  "));
  } else {
    place_->clear();
  }
}

void StatusLine::show_figures() {
  const RunRecord* run = workspace_.log().shown();
  QStringList parts;
  if (run != nullptr && run->summary.frames > 0) {
    const SteadyState& steady = run->summary.steady;
    parts << to_qt(run->summary.origin == Origin::phaselens ? run->summary.device.id
                                                            : run->summary.device.name);
    for (const Figure& figure : run->figures()) {
      if (figure.key == "cuda_provider") parts << to_qt(figure.text + " provider");
    }
    if (steady.frames > 0) {
      parts << QString::number(steady.fps, 'f', steady.fps < 100 ? 1 : 0) +
                   (run->is_playback ? " frames/s, paced by playback" : " frames/s")
            << "median " + duration_text(steady.frame_ms.median)
            << to_qt(counted(steady.frames, "warm frame"));
      if (steady.steps != steady.frames) parts.back() += QString(" in %1 steps").arg(steady.steps);
    }
    parts << "first frame " + duration_text(run->summary.first_frame_ms);
  }
  if (workspace_.player().is_live()) {
    const LiveCounts counts = workspace_.clip()->live_counts();
    parts << to_qt(counted(counts.dropped_frames, "frame") + " dropped")
          << to_qt(counted(counts.reconnections, "reconnection"));
  }
  figures_->setText(parts.join("  ·  "));
}

void StatusLine::show_progress() {
  const Tasks& tasks = workspace_.tasks();
  const RunEngine& engine = workspace_.engine();
  const double fraction = tasks.is_busy() ? tasks.progress() : engine.progress();
  activity_->setText(tasks.is_busy() ? tasks.title() : describe_activity(workspace_));
  bar_->setRange(0, fraction < 0 ? 0 : kBarSteps);
  bar_->setValue(qRound(fraction * kBarSteps));
  progress_->setVisible(tasks.is_busy() || engine.is_working());
}

}  // namespace phaselens::ui
