#include "ui/panels/network_page.h"

#include <QHeaderView>

#include "core/profile/node_tree.h"
#include "ui/model/run_log.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

constexpr int kColumns = 4;
// Modules with this much of the time start open.
constexpr double kOpenShare = 0.3;

QTreeWidget* make_tree(const char* name, const QString& title) {
  auto* tree = new QTreeWidget;
  tree->setObjectName(name);
  tree->setHeaderLabels({title, "Nodes", "Total", "Share"});
  tree->setUniformRowHeights(true);
  tree->setIndentation(14);
  tree->setTextElideMode(Qt::ElideMiddle);
  tree->setFocusPolicy(Qt::TabFocus);
  tree->header()->setStretchLastSection(false);
  tree->header()->setDefaultSectionSize(tree->fontMetrics().horizontalAdvance("0000 ms") + 18);
  tree->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  for (int column = 1; column < kColumns; ++column)
    tree->headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
  return tree;
}

void add_rows(QTreeWidgetItem& parent, const NodeGroup& groups, double all_ms, bool opens) {
  for (const NodeGroup& group : groups.children) {
    const double share = all_ms > 0 ? group.total_ms / all_ms : 0;
    auto* row = new QTreeWidgetItem(
        &parent, {to_qt(group.name), QString::number(group.nodes), duration_text(group.total_ms),
                  QString::number(100 * share, 'f', 1) + '%'});
    for (int column = 1; column < kColumns; ++column)
      row->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    add_rows(*row, group, all_ms, opens);
    row->setExpanded(opens && share >= kOpenShare && group.name != kNoModule);
  }
}

void fill(QTreeWidget& tree, const NodeGroup& root, bool opens) {
  tree.clear();
  add_rows(*tree.invisibleRootItem(), root, root.total_ms, opens);
  tree.setVisible(root.nodes > 0);
}

}  // namespace

NetworkPage::NetworkPage(const RunLog& log)
    : log_(log),
      absence_(make_paragraph("A network's time by module and by operator comes here, once it has run on the "
                              "CPU provider. Drop an .onnx file on the window.",
                              "muted")),
      by_module_(make_tree("by-module", "Module")),
      by_operator_(make_tree("by-operator", "Operator")),
      listed_(-1, 0) {
  absence_->setAlignment(Qt::AlignCenter);
  QBoxLayout* layout = lay_out(*this, QBoxLayout::LeftToRight, {10, 4, 10, 4}, 16);
  for (QWidget* part : std::initializer_list<QWidget*>{absence_, by_module_, by_operator_})
    layout->addWidget(part, 1);
  connect(&log, &RunLog::shown_changed, this, &NetworkPage::refresh_if_due);
}

void NetworkPage::showEvent(QShowEvent* /*event*/) { refresh_if_due(); }

void NetworkPage::refresh_if_due() {
  const RunRecord* run = log_.shown();
  const std::pair shown =
      run != nullptr ? std::pair(run->id, run->summary.kernels.size()) : std::pair(0, std::size_t{0});
  if (!isVisible() || std::exchange(listed_, shown) == shown) return;
  const NodeTrees trees = run != nullptr ? NodeTrees(run->summary) : NodeTrees(Summary());
  fill(*by_module_, trees.by_module, true);
  fill(*by_operator_, trees.by_operator, false);
  absence_->setVisible(trees.by_module.nodes == 0);
}

}  // namespace phaselens::ui
