#include "ui/panels/points_model.h"

#include <QRegularExpression>
#include <QWidget>

#include "ui/model/point_edits.h"
#include "ui/model/workspace.h"
#include "ui/style/icons.h"
#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

bool holds_text(int column) { return column == PointsModel::kName || column == PointsModel::kGroup; }

int alignment_of(int column) {
  const bool is_left = holds_text(column) || column == PointsModel::kLane;
  return (Qt::AlignVCenter | (is_left ? Qt::AlignLeft : Qt::AlignRight)).toInt();
}

// With its numbers padded, so that "hoof 9" comes before "hoof 10".
QString sort_key(const QString& text) {
  static const QRegularExpression kPart(R"((\D*)(\d*))");
  QString key;
  for (const QRegularExpressionMatch& part : kPart.globalMatch(text))
    key += part.captured(1).toLower() + part.captured(2).rightJustified(10, '0');
  return key;
}

}  // namespace

PointsModel::PointsModel(Workspace& workspace, QWidget& view)
    : QAbstractTableModel(&view),
      workspace_(workspace),
      view_(view),
      rows_(static_cast<int>(workspace.points().points().size())) {
  connect(&workspace.points(), &PointSet::rearranged, this, [this] {
    beginResetModel();
    rows_ = static_cast<int>(workspace_.points().points().size());
    endResetModel();
  });
  connect(&workspace.points(), &PointSet::edited, this, [this] { announce(kName, kGroup); });
  connect(&workspace.truth(), &TruthScorer::scores_changed, this, [this] { announce(kScore, kScore); });
}

void PointsModel::announce(Column first, Column last) {
  if (rows_ > 0) emit dataChanged(index(0, first), index(rows_ - 1, last));
}

QVariant PointsModel::headerData(int column, Qt::Orientation orientation, int role) const {
  static const QStringList kTitles{"Point", "Group", "x", "y", "Jaccard", " Visible"};
  if (role == Qt::TextAlignmentRole) return alignment_of(column);
  if (role == Qt::ToolTipRole && column == kScore) return "Average Jaccard against the truth. Click to sort";
  return orientation == Qt::Horizontal && role == Qt::DisplayRole ? kTitles.value(column) : QVariant();
}

Qt::ItemFlags PointsModel::flags(const QModelIndex& index) const {
  const bool is_editable = holds_text(index.column()) && workspace_.can_edit_points();
  return QAbstractTableModel::flags(index) | (is_editable ? Qt::ItemIsEditable : Qt::NoItemFlags);
}

std::optional<double> PointsModel::figure(int row, int column) const {
  const PointSet::Point& point = workspace_.points().points()[row];
  if (column == kScore) {
    const auto& matches = workspace_.reference().matches;
    const auto match = matches.find(point.key);
    if (match == matches.end() || !match->second.metrics) return std::nullopt;
    return 100 * match->second.metrics->average_jaccard;
  }
  const TrackSample* now = point.track.at(workspace_.player().shown().index);
  if (now == nullptr || column == kLane) return std::nullopt;
  return column == kX ? now->x : now->y;
}

QVariant PointsModel::data(const QModelIndex& index, int role) const {
  const int column = index.column();
  if (!index.isValid() || index.row() >= std::ssize(workspace_.points().points())) return {};
  const PointSet::Point& point = workspace_.points().points()[index.row()];
  if (role == Qt::TextAlignmentRole) return alignment_of(column);
  if (holds_text(column)) {
    const QString text = to_qt(column == kName ? point.query.id : point.edits.group);
    if (role == Qt::DecorationRole && column == kName) {
      const QPixmap color = swatch(to_color(point.color), view_.devicePixelRatioF());
      QIcon icon(color);
      // Qt would tint a selected row's.
      icon.addPixmap(color, QIcon::Selected);
      return icon;
    }
    if (role == kSortRole) return sort_key(text);
    return role == Qt::DisplayRole || role == Qt::EditRole ? text : QVariant();
  }
  const std::optional<double> value = figure(index.row(), column);
  if (!value) return {};
  if (role == kSortRole) return *value;
  if (role == Qt::ForegroundRole) {
    const bool is_seen = visible_at(point.track, workspace_.player().shown().index) != nullptr;
    return is_seen || column == kScore ? theme().text : theme().muted;
  }
  return role == Qt::DisplayRole ? QString::number(*value, 'f', 1) + (column == kScore ? "%" : "")
                                 : QVariant();
}

bool PointsModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  if (role != Qt::EditRole || !flags(index).testFlag(Qt::ItemIsEditable)) return false;
  if (index.column() == kName) {
    rename_or_explain(workspace_, index.row(), value.toString());
  } else {
    workspace_.points().change("Group", std::array{index.row()}, [&](PointSet::Entry& entry) {
      entry.edits.group = value.toString().simplified().toStdString();
    });
  }
  return true;
}

void rename_or_explain(Workspace& workspace, int index, const QString& name) {
  const QString plain = name.simplified();
  if (rename_point(workspace.points(), index, plain.toStdString())) return;
  emit workspace.message(Severity::warning,
                         plain.isEmpty() ? "A point needs a name, so it keeps the one it had."
                                         : "Another point is called " + plain + ". Choose another name.");
}

}  // namespace phaselens::ui
