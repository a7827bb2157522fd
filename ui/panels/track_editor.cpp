#include "ui/panels/track_editor.h"

#include <QSplitter>

#include "ui/commands/commands.h"
#include "ui/model/workspace.h"
#include "ui/panels/track_plot.h"
#include "ui/panels/track_rows.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

using Point = PointSet::Point;

QString length_text(double length, const LengthScale& scale) {
  return to_qt(format_measure(length)) + QChar(QChar::Nbsp) + to_qt(scale.unit);
}

QString speed_text(double speed, const LengthScale& scale) {
  const QString text = length_text(speed, scale) + "/s";
  return scale.unit == "m" ? text + " (" + to_qt(format_measure(3.6 * speed)) + " km/h)" : text;
}

QString describe_travel(const TrackGauge& gauge, const Point& point, FrameRange frames, int playhead) {
  const Travel travel = gauge.travel(point.track, frames);
  if (travel.steps == 0) return "it is not visible on two frames in a row.";
  QString text = "path " + length_text(travel.length, gauge.scale);
  if (const std::optional<double> mean = travel.speed())
    text += " in " + to_qt(format_measure(travel.seconds)) + " s visible,\nmean speed " +
            speed_text(*mean, gauge.scale);
  if (const std::optional<double> now = gauge.speed(point.track, playhead))
    text += ", now " + length_text(*now, gauge.scale) + "/s";
  return text + '.';
}

QString describe_distance(const TrackGauge& gauge, const Point& one, const Point& other, FrameRange frames,
                          int playhead) {
  std::vector<double> all;
  for (int frame = frames.begin; frame < frames.end; ++frame) {
    if (const std::optional<double> distance = gauge.distance(one.track, other.track, frame))
      all.push_back(*distance);
  }
  if (all.empty()) return "they are never both visible.";
  const auto [least, most] = std::ranges::minmax(all);
  const std::optional<double> now = gauge.distance(one.track, other.track, playhead);
  return "distance " + to_qt(format_measure(least)) + " to " + length_text(most, gauge.scale) +
         (now ? ", now " + length_text(*now, gauge.scale) : "") + '.';
}

}  // namespace

TrackEditor::TrackEditor(Workspace& workspace, const Commands& commands)
    : workspace_(workspace), measures_(make_paragraph({})) {
  setObjectName("track-editor");
  style_as_panel(*this);
  auto* plot = new TrackPlot(workspace);
  build_header(commands, *plot);
  measures_->setObjectName("measures");
  measures_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  measures_->setAlignment(Qt::AlignTop);
  measures_->setFixedHeight(2 * fontMetrics().height() + 2);
  measures_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  auto* beside = new QWidget;
  QBoxLayout* column = lay_out(*beside, QBoxLayout::TopToBottom, {10, 4, 4, 2}, 0);
  column->addWidget(measures_);
  column->addWidget(plot, 1);
  auto* splitter = new QSplitter;
  splitter->setHandleWidth(1);
  splitter->addWidget(new TrackRows(workspace));
  splitter->addWidget(beside);
  splitter->setSizes({6000, 4000});
  lay_out(*this, QBoxLayout::LeftToRight, {8, 0, 0, 0}, 0)->addWidget(splitter);

  for (const auto change : {&PointSet::selection_changed, &PointSet::tracks_changed, &PointSet::scale_changed,
                            &PointSet::stretch_changed})
    connect(&workspace.points(), change, this, &TrackEditor::show_measures);
  for (const auto change : {&Player::playhead_moved, &Player::range_changed})
    connect(&workspace.player(), change, this, &TrackEditor::show_measures);
}

void TrackEditor::build_header(const Commands& commands, TrackPlot& plot) {
  using enum Command;
  QBoxLayout* layout = lay_out(*header_, QBoxLayout::LeftToRight, {8, 1, 0, 1}, 2);
  for (const auto& [command, text] : {std::pair{mark_hidden, "Hide"},
                                      {mark_visible, "Show"},
                                      {end_track, "End"},
                                      {solo, "Solo"},
                                      {follow, "Follow"},
                                      {set_length, "Known length"}}) {
    if (command == solo || command == set_length) layout->addSpacing(12);
    commands[command]->setIconText(text);
    QToolButton* button = make_button(commands[command]);
    button->setObjectName(QString(text).toLower());
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    layout->addWidget(button);
  }
  layout->addStretch();
  auto* quantity = new QComboBox;
  quantity->setObjectName("plotted");
  quantity->setFocusPolicy(Qt::TabFocus);
  quantity->setToolTip(commands[next_plot]->toolTip());
  quantity->addItems({"Position", "Speed", "Confidence", "Distance"});
  layout->addWidget(make_label("Plot ", "muted"));
  layout->addWidget(quantity);
  connect(quantity, &QComboBox::currentIndexChanged, &plot,
          [&plot](int index) { plot.set_quantity(static_cast<TrackPlot::Quantity>(index)); });
  connect(commands[next_plot], &QAction::triggered, quantity,
          [quantity] { quantity->setCurrentIndex((quantity->currentIndex() + 1) % quantity->count()); });
}

void TrackEditor::showEvent(QShowEvent* /*event*/) { show_measures(); }

void TrackEditor::show_measures() {
  if (!isVisible()) return;
  const PointSet& points = workspace_.points();
  const std::vector<int> selection = points.selection();
  if (selection.empty() || selection.size() > 2) {
    measures_->setText(
        selection.empty() ? "" : "Select one point for its path and speed, or two for their distance.");
    return;
  }
  const Player& player = workspace_.player();
  const FrameRange frames = points.stretch().count() > 0 ? points.stretch() : player.range();
  const Point& one = points.points()[selection.front()];
  const Point& other = points.points()[selection.back()];
  const auto name_of = [&](const Point& point) {
    return fontMetrics().elidedText(to_qt(point.query.id), Qt::ElideRight, 120);
  };
  const bool is_pair = &one != &other;
  measures_->setText(
      (is_pair ? "Points " + name_of(one) + " and " + name_of(other) : "Point " + name_of(one)) +
      QString(", frames %1 to %2: ").arg(frames.begin).arg(frames.end - 1) +
      (is_pair ? describe_distance(workspace_.gauge(), one, other, frames, player.playhead())
               : describe_travel(workspace_.gauge(), one, frames, player.playhead())));
}

}  // namespace phaselens::ui
