#include "ui/style/widgets.h"

#include <QHeaderView>

namespace phaselens::ui {

QLabel* make_label(const QString& text, const char* role) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setProperty("role", role);
  return label;
}

QLabel* make_paragraph(const QString& text, const char* role) {
  QLabel* label = make_label(text, role);
  label->setWordWrap(true);
  return label;
}

QToolButton* make_button(QAction* action) {
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setIconSize({16, 16});
  button->setFocusPolicy(Qt::TabFocus);
  return button;
}

QPushButton* make_link(const QString& text) {
  auto* link = new QPushButton(text);
  link->setProperty("role", "link");
  link->setCursor(Qt::PointingHandCursor);
  link->setFocusPolicy(Qt::TabFocus);
  return link;
}

QPushButton* make_card(const QString& title, const QString& detail) {
  auto* card = new QPushButton;
  card->setAccessibleName(title);
  card->setProperty("role", "card");
  card->setCursor(Qt::PointingHandCursor);
  card->setFocusPolicy(Qt::TabFocus);
  card->setFixedHeight(2 * card->fontMetrics().height() + 18);
  QBoxLayout* layout = lay_out(*card, QBoxLayout::TopToBottom, {12, 7, 10, 7}, 2);
  layout->addWidget(make_label(title, "heading"));
  layout->addWidget(make_label(detail, "muted"));
  return card;
}

QWidget* make_rule(Qt::Orientation orientation) {
  auto* rule = new QWidget;
  rule->setProperty("role", "rule");
  orientation == Qt::Horizontal ? rule->setFixedHeight(1) : rule->setFixedWidth(1);
  return rule;
}

void set_items(QComboBox& box, const QStringList& items) {
  while (box.count() > items.size()) box.removeItem(box.count() - 1);
  while (box.count() < items.size()) box.addItem({});
  for (int i = 0; i < items.size(); ++i) box.setItemText(i, items[i]);
}

void style_as_panel(QWidget& widget) {
  widget.setProperty("role", "panel");
  widget.setAttribute(Qt::WA_StyledBackground);
}

void style_as_list(QTableView& table) {
  table.setShowGrid(false);
  table.setWordWrap(false);
  table.setTabKeyNavigation(false);
  table.setSelectionBehavior(QAbstractItemView::SelectRows);
  table.setEditTriggers(QAbstractItemView::NoEditTriggers);
  table.verticalHeader()->hide();
  table.verticalHeader()->setMinimumSectionSize(16);
  table.verticalHeader()->setDefaultSectionSize(table.fontMetrics().height() + 6);
  table.horizontalHeader()->setHighlightSections(false);
  table.horizontalHeader()->setStretchLastSection(true);
}

void style_as_figures(QTableWidget& table, const QStringList& columns) {
  style_as_list(table);
  table.setSelectionMode(QAbstractItemView::NoSelection);
  table.setFocusPolicy(Qt::NoFocus);
  table.setColumnCount(static_cast<int>(columns.size()));
  table.setHorizontalHeaderLabels(columns);
  table.horizontalHeader()->setStretchLastSection(false);
  table.horizontalHeader()->setDefaultSectionSize(table.fontMetrics().horizontalAdvance("+0000 ms") + 18);
  table.horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
  for (int column = 0; column < table.columnCount(); ++column)
    table.horizontalHeaderItem(column)->setTextAlignment(Qt::AlignVCenter |
                                                         (column == 0 ? Qt::AlignLeft : Qt::AlignRight));
}

QTableWidgetItem* make_figure_cell(const QString& text, double value) {
  struct FigureCell final : QTableWidgetItem {
    bool operator<(const QTableWidgetItem& other) const override {
      return data(Qt::UserRole).toDouble() < other.data(Qt::UserRole).toDouble();
    }
  };
  auto* cell = new FigureCell;
  cell->setText(text);
  cell->setData(Qt::UserRole, value);
  cell->setTextAlignment(Qt::AlignVCenter | Qt::AlignRight);
  return cell;
}

QTableWidgetItem* make_name_cell(const QString& name, const QIcon& icon) {
  auto* cell = new QTableWidgetItem(icon, name.left(400));
  cell->setToolTip("<p>" + name.left(1200).toHtmlEscaped() + "</p>");
  return cell;
}

QBoxLayout* lay_out(QWidget& widget, QBoxLayout::Direction direction, const QMargins& margins, int spacing) {
  auto* layout = new QBoxLayout(direction, &widget);
  layout->setContentsMargins(margins);
  layout->setSpacing(spacing);
  return layout;
}

}  // namespace phaselens::ui
