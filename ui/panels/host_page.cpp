#include "ui/panels/host_page.h"

#include <QSplitter>

#include "core/base/thread_pool.h"
#include "ui/model/run_details.h"
#include "ui/panels/timeline_view.h"
#include "ui/style/icons.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

constexpr int kSelfColumn = 3;
constexpr std::size_t kMostRows = 1000;

}  // namespace

HostPage::HostPage(const RunDetails& details, const TimelineView& timeline)
    : details_(details), timeline_(timeline), range_(make_label({}, "muted")) {
  range_->setObjectName("host-range");
  range_->setMinimumWidth(1);
  table_->setObjectName("host");
  style_as_figures(*table_, {"Range, operator or function", "Count", "Total", "Self"});
  table_->setSelectionMode(QAbstractItemView::SingleSelection);
  table_->setSelectionBehavior(QAbstractItemView::SelectRows);
  table_->sortByColumn(kSelfColumn, Qt::DescendingOrder);
  auto* right = new QWidget;
  QBoxLayout* column = lay_out(*right, QBoxLayout::TopToBottom, {8, 4, 0, 0}, 4);
  column->addWidget(range_);
  column->addWidget(graph_, 1);
  auto* halves = new QSplitter;
  halves->addWidget(table_);
  halves->addWidget(right);
  halves->setSizes({4000, 6000});
  lay_out(*this, QBoxLayout::LeftToRight, {10, 4, 10, 4}, 0)->addWidget(halves);

  connect(&details, &RunDetails::changed, this, &HostPage::outdate);
  connect(&timeline, &TimelineView::selection_changed, this, &HostPage::outdate);
  connect(table_, &QTableWidget::itemSelectionChanged, this, [this] {
    const QList<QTableWidgetItem*> cells = table_->selectedItems();
    graph_->pick(cells.empty() ? Label() : Label(table_->item(cells[0]->row(), 0)->text().toStdString()));
  });
}

void HostPage::paint_chart(QPainter& painter, QSize size) {
  if (details_.timeline() == nullptr || graph_->boxes().empty()) return;
  Legend legend = legend_of(details_.timeline()->profile().spans);
  legend.emplaceFront(
      "The host's calls, " + duration_text(to_milliseconds(graph_->time_across())) + " across", QColor());
  const int top = paint_legend(painter, QRect(QPoint(), size), legend) + 4;
  painter.translate(0, top);
  graph_->paint_whole(painter, size - QSize(0, top));
}

void HostPage::showEvent(QShowEvent* /*event*/) { refresh_if_due(); }

void HostPage::outdate() {
  is_outdated_ = true;
  refresh_if_due();
}

void HostPage::refresh_if_due() {
  if (!isVisible() || !std::exchange(is_outdated_, false)) return;
  const int request = ++request_;
  thread_.drop_waiting();
  if (details_.timeline() == nullptr) {
    range_->clear();
    list_rows({});
    graph_->show_calls(nullptr);
    return;
  }
  const std::optional<Interval> selection = timeline_.state().selection;
  thread_.add(
      [this, request, selection, profile = details_.timeline()->shared_profile()](const std::stop_token&) {
        yield_to_waker();
        CallTree tree;
        tree.add(profile->spans, selection.value_or(CallTree::kAlways));
        std::vector<HostRow> rows = tabulate_host(tree);
        rows.resize(std::min(rows.size(), kMostRows));
        post(this, [this, request, selection, rows,
                    calls = std::make_shared<const FlameGraph::Calls>(std::move(tree))] {
          if (request != request_) return;
          range_->setText(selection ? "The selected " +
                                          duration_text(to_milliseconds(selection->end - selection->start))
                                    : "The whole run. Drag on Frames or the Timeline to select a part");
          list_rows(rows);
          graph_->show_calls(calls);
        });
      });
}

void HostPage::list_rows(std::span<const HostRow> rows) {
  table_->clearSelection();
  table_->setSortingEnabled(false);
  table_->setRowCount(static_cast<int>(rows.size()));
  for (int index = 0; index < table_->rowCount(); ++index) {
    const HostRow& row = rows[index];
    int column = 0;
    // A helper thread's sleep is no cost, so it sorts last.
    const auto time_cell = [&](double ms) {
      return make_figure_cell(duration_text(ms), row.phase == Phase::idle ? 0 : ms);
    };
    for (QTableWidgetItem* cell :
         {make_name_cell(to_qt(row.name.text()), swatch(phase_color(row.phase), devicePixelRatioF())),
          make_figure_cell(QString::number(row.count), static_cast<double>(row.count)),
          time_cell(row.total_ms), time_cell(row.self_ms)}) {
      table_->setItem(index, column++, cell);
    }
  }
  table_->setSortingEnabled(true);
}

}  // namespace phaselens::ui
