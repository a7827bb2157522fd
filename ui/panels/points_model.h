#pragma once

#include <QAbstractTableModel>

namespace phaselens::ui {

class Workspace;

// A row for each point, in the order of the point set. Names and groups can be edited.
class PointsModel final : public QAbstractTableModel {
 public:
  enum Column : std::uint8_t { kName, kGroup, kX, kY, kScore, kLane, kColumns };
  // Gives a number or a text, of one kind for a whole column.
  static constexpr int kSortRole = Qt::UserRole;

  PointsModel(Workspace& workspace, QWidget& view);

  int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : rows_; }
  int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : kColumns; }
  QVariant headerData(int column, Qt::Orientation orientation, int role) const override;
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;

 private:
  void announce(Column first, Column last);
  std::optional<double> figure(int row, int column) const;

  Workspace& workspace_;
  QWidget& view_;
  int rows_ = 0;
};

// Says so if the name cannot be had.
void rename_or_explain(Workspace& workspace, int index, const QString& name);

}  // namespace phaselens::ui
