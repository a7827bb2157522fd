#pragma once

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QTableWidget>
#include <QToolButton>

namespace phaselens::ui {

// Small builders, so that panels look alike. A role is a style in resources/theme.qss.

// Its text is never taken for markup.
QLabel* make_label(const QString& text, const char* role = "");
QLabel* make_paragraph(const QString& text, const char* role = "");
QToolButton* make_button(QAction* action);
QPushButton* make_link(const QString& text);
// A large button, with a line of detail under its title.
QPushButton* make_card(const QString& title, const QString& detail);
QWidget* make_rule(Qt::Orientation orientation);

// In place, so that a list that is open stays so.
void set_items(QComboBox& box, const QStringList& items);

void style_as_panel(QWidget& widget);
// A name, which gets the spare width, and then figures.
void style_as_figures(QTableWidget& table, const QStringList& columns);
// A cell that sorts by the number, and shows the text.
QTableWidgetItem* make_figure_cell(const QString& text, double value);
QTableWidgetItem* make_name_cell(const QString& name, const QIcon& icon = {});
void style_as_list(QTableView& table);

// Sets the widget's layout.
QBoxLayout* lay_out(QWidget& widget, QBoxLayout::Direction direction, const QMargins& margins, int spacing);

}  // namespace phaselens::ui
