#include "ui/panels/points_table.h"

#include <QHeaderView>
#include <QMouseEvent>
#include <QScopedValueRollback>

#include "ui/model/workspace.h"
#include "ui/panels/points_model.h"
#include "ui/panels/track_lane.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {

using enum PointsModel::Column;

PointsTable::PointsTable(Workspace& workspace, Detail detail) : workspace_(workspace), detail_(detail) {
  style_as_list(*this);
  sorted_->setSourceModel(new PointsModel(workspace, *this));
  sorted_->setSortRole(PointsModel::kSortRole);
  setModel(sorted_);
  horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
  horizontalHeader()->setSortIndicatorClearable(true);
  setSortingEnabled(true);
  setEditTriggers(DoubleClicked);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollMode(ScrollPerPixel);
  for (const int column : {kX, kY}) {
    setColumnWidth(column, fontMetrics().horizontalAdvance("0000.0") + 10);
    setColumnHidden(column, detail != Detail::positions);
  }
  setColumnWidth(kScore, fontMetrics().horizontalAdvance("Jaccard") + 42);
  arrange_columns();

  PointSet* points = &workspace.points();
  const auto repaint = [this] { viewport()->update(); };
  connect(points, &PointSet::tracks_changed, this, repaint);
  connect(points, &PointSet::stretch_changed, this, repaint);
  // Once for each step. Positions are those of the picture, which comes a little after the playhead.
  connect(&workspace.player(),
          detail == Detail::positions ? &Player::picture_changed : &Player::playhead_moved, this, repaint);
  connect(&workspace.player(), &Player::range_changed, this, repaint);
  connect(points, &PointSet::edited, this, &PointsTable::arrange_columns);
  connect(&workspace.truth(), &TruthScorer::reference_changed, this, &PointsTable::arrange_columns);
  connect(points, &PointSet::selection_changed, this, &PointsTable::show_selection);
  connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, &PointsTable::take_selection);
  connect(sorted_, &QAbstractItemModel::layoutChanged, this, &PointsTable::keep_selection_in_view);
}

void PointsTable::arrange_columns() {
  const auto& points = workspace_.points().points();
  const auto fit = [&](int column, const char* title, const auto& text_of) {
    const auto longest =
        std::ranges::max_element(points, {}, [&](const auto& point) { return text_of(point).size(); });
    const int width = longest != points.end() ? fontMetrics().horizontalAdvance(to_qt(text_of(*longest))) : 0;
    const int most = detail_ == Detail::positions ? 70 : 160;
    setColumnWidth(column, std::clamp(width, fontMetrics().horizontalAdvance(title), most) + 34);
    return width;
  };
  fit(kName, "Point", [](const PointSet::Point& point) { return std::string_view(point.query.id); });
  const int groups =
      fit(kGroup, "Group", [](const PointSet::Point& point) { return std::string_view(point.edits.group); });
  setColumnHidden(kGroup, detail_ != Detail::groups || groups == 0);
  const bool has_truth = workspace_.reference().tracks != nullptr;
  setColumnHidden(kScore, !has_truth);
  // A narrow table has no room for both.
  for (const int column : {kX, kY}) setColumnHidden(column, detail_ != Detail::positions || has_truth);
}

FrameRange PointsTable::shown_frames() const { return {0, workspace_.player().frames()}; }

FrameAxis PointsTable::axis() const {
  return {shown_frames(),
          {columnViewportPosition(kLane) + 8, 0, columnWidth(kLane) - 16, viewport()->height()}};
}

FrameAxis PointsTable::lane_in(int row) const {
  FrameAxis lane = axis();
  lane.area.setTop(rowViewportPosition(row) + 6);
  lane.area.setHeight(rowHeight(row) - 12);
  return lane;
}

bool PointsTable::is_in_lanes(QPoint place) const { return columnAt(place.x()) == kLane; }

int PointsTable::point_in(int row) const { return sorted_->mapToSource(sorted_->index(row, 0)).row(); }

void PointsTable::show_selection() {
  if (is_syncing_) return;
  const QScopedValueRollback syncing(is_syncing_, true);
  std::vector<int> rows = workspace_.points().selection();
  for (int& row : rows) row = sorted_->mapFromSource(sorted_->sourceModel()->index(row, 0)).row();
  std::ranges::sort(rows);
  QItemSelection selection;
  for (std::size_t first = 0, last = 0; first < rows.size(); first = ++last) {
    while (last + 1 < rows.size() && rows[last + 1] == rows[last] + 1) ++last;
    selection.select(model()->index(rows[first], 0), model()->index(rows[last], kColumns - 1));
  }
  selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
  keep_selection_in_view();
}

void PointsTable::take_selection() {
  if (is_syncing_) return;
  const QScopedValueRollback syncing(is_syncing_, true);
  std::vector<int> indices;
  for (const QItemSelectionRange& range : selectionModel()->selection()) {
    for (int row = range.top(); row <= range.bottom(); ++row) indices.push_back(point_in(row));
  }
  workspace_.points().select(indices);
}

void PointsTable::keep_selection_in_view() {
  const QItemSelection selection = selectionModel()->selection();
  if (selection.empty() || !isVisible()) return;
  const auto is_in_view = [&](const QItemSelectionRange& range) {
    return rowViewportPosition(range.bottom()) >= 0 &&
           rowViewportPosition(range.top()) + rowHeight(range.top()) <= viewport()->height();
  };
  if (std::ranges::any_of(selection, is_in_view)) return;
  // Rows that have just come do not count for the scroll bar until they are laid out.
  executeDelayedItemsLayout();
  updateGeometries();
  scrollTo(model()->index(selection.front().top(), kName));
}

void PointsTable::showEvent(QShowEvent* event) {
  QTableView::showEvent(event);
  keep_selection_in_view();
}

void PointsTable::resizeEvent(QResizeEvent* event) {
  QTableView::resizeEvent(event);
  keep_selection_in_view();
}

void PointsTable::mousePressEvent(QMouseEvent* event) {
  const QModelIndex cell = indexAt(event->pos());
  const bool was_selected = selectionModel()->isSelected(cell);
  if (event->button() == Qt::RightButton) {
    if (!cell.isValid()) return;
    if (!was_selected) workspace_.points().select(std::array{point_in(cell.row())});
    emit menu_wanted(event->globalPosition().toPoint());
    return;
  }
  // Only in a row that is selected already, so that choosing a point does not move the playhead.
  if (was_selected && cell.column() == kLane)
    workspace_.player().seek(axis().frame_at(event->position().x()));
  QTableView::mousePressEvent(event);
}

void PointsTable::paintEvent(QPaintEvent* event) {
  QTableView::paintEvent(event);
  const FrameAxis all = axis();
  const PointSet& points = workspace_.points();
  if (all.area.isEmpty() || all.frames.count() == 0 || model()->rowCount() != std::ssize(points.points()))
    return;
  QPainter painter(viewport());
  QColor highlight = theme().accent;
  highlight.setAlpha(90);
  for (int row = rowAt(0);
       row >= 0 && row < model()->rowCount() && rowViewportPosition(row) < all.area.height(); ++row) {
    const PointSet::Point& point = points.points()[point_in(row)];
    const FrameAxis lane = lane_in(row);
    if (const QRectF stretch = lane.area_of(points.stretch()); point.is_selected && !stretch.isEmpty())
      painter.fillRect(stretch.adjusted(0, -6, 0, 6), highlight);
    paint_lane(painter, lane, point);
  }
  dim_outside(painter, all, workspace_.player().range());
  if (const int playhead = workspace_.player().playhead(); all.frames.contains(playhead))
    painter.fillRect(static_cast<int>(all.middle_of(playhead)), 0, 1, all.area.height(), theme().text);
}

}  // namespace phaselens::ui
