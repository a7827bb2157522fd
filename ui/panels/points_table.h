#pragma once

#include <QSortFilterProxyModel>
#include <QTableView>

#include "ui/panels/frame_axis.h"

namespace phaselens::ui {

class Workspace;

// A row for each point, sortable, with a lane that shows its track. Its selection is the point set's.
class PointsTable : public QTableView {
  Q_OBJECT

 public:
  enum class Detail : std::uint8_t { positions, groups };

  PointsTable(Workspace& workspace, Detail detail);

  // Across the lane column, in the viewport's coordinates.
  FrameAxis axis() const;

 signals:
  // For the selected points, at a place on the screen.
  void menu_wanted(QPoint place);

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

  Workspace& workspace() const { return workspace_; }
  virtual FrameRange shown_frames() const;
  // The index in the point set.
  int point_in(int row) const;
  FrameAxis lane_in(int row) const;
  bool is_in_lanes(QPoint place) const;

 private:
  void arrange_columns();
  void show_selection();
  void take_selection();
  void keep_selection_in_view();

  Workspace& workspace_;
  const Detail detail_;
  QSortFilterProxyModel* sorted_ = new QSortFilterProxyModel(this);
  bool is_syncing_ = false;
};

}  // namespace phaselens::ui
