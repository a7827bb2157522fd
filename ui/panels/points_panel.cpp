#include "ui/panels/points_panel.h"

#include <QFileInfo>

#include "core/base/text.h"
#include "core/ops/track/task/accuracy_report.h"
#include "ui/commands/commands.h"
#include "ui/panels/points_table.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {

PointsPanel::PointsPanel(Workspace& workspace, const Commands& commands)
    : workspace_(workspace),
      heading_(make_label({}, "muted")),
      hint_(make_paragraph(
          "Click the picture to track a point. Drag a point to move it, or on another frame to "
          "correct its track. Drag elsewhere to select. The wheel zooms, and the right button pans.",
          "muted")),
      scores_(make_paragraph({})),
      table_(new PointsTable(workspace, PointsTable::Detail::positions)) {
  style_as_panel(*this);
  setMinimumWidth(260);
  QBoxLayout* header = lay_out(*header_, QBoxLayout::LeftToRight, {12, 0, 0, 0}, 2);
  header->addWidget(heading_, 1);
  for (const Command command : {Command::edit_tracks, Command::add_grid, Command::remove_selected})
    header->addWidget(make_button(commands[command]));
  hint_->setAlignment(Qt::AlignTop);
  hint_->setContentsMargins(4, 4, 4, 0);
  hint_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
  scores_->setObjectName("scores");
  scores_->setContentsMargins(4, 0, 4, 2);
  table_->setObjectName("points");
  table_->setMinimumHeight(60);

  QBoxLayout* layout = lay_out(*this, QBoxLayout::TopToBottom, {10, 2, 8, 2}, 2);
  layout->addWidget(scores_);
  layout->addWidget(hint_, 1);
  layout->addWidget(table_, 1);

  connect(&workspace.points(), &PointSet::selection_changed, this, &PointsPanel::show_count);
  connect(&workspace.truth(), &TruthScorer::scores_changed, this, &PointsPanel::show_scores);
  show_count();
  show_scores();
}

void PointsPanel::show_count() {
  const auto count = std::ssize(workspace_.points().points());
  const std::size_t selected = workspace_.points().selection().size();
  QString text = count == 0 ? "Points" : to_qt(counted(count, "point"));
  if (selected > 1) text += QString(", %1 selected").arg(selected);
  heading_->setText(text);
  hint_->setVisible(count == 0);
  table_->setVisible(count > 0);
}

void PointsPanel::show_scores() {
  const Reference& reference = workspace_.reference();
  scores_->setVisible(reference.tracks != nullptr);
  const QString layer = "✕ " + QFileInfo(reference.path).fileName();
  const auto percent = [](double fraction) { return QString::number(100 * fraction, 'f', 1) + '%'; };
  const TruthScores& scores = reference.scores;
  QString text = ": scored once a point with one of its ids is tracked.";
  if (const std::optional<TrackMetrics>& metrics = scores.metrics) {
    text = ", over " + to_qt(counted(scores.scored_points, "point")) + ": average Jaccard " +
           percent(metrics->average_jaccard) + ", within threshold " + percent(metrics->points_within) +
           ", occlusion accuracy " + percent(metrics->occlusion_accuracy) + '.';
  }
  scores_->setText((layer + text + ' ' + to_qt(describe_coverage(scores))).trimmed());
}

}  // namespace phaselens::ui
