#include "ui/panels/flame_graph.h"

#include <QHelpEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include "core/base/text.h"
#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

constexpr int kRowHeight = 20;
constexpr int kMostRows = 400;
constexpr double kNarrowest = 1.5;
constexpr double kNarrowestNamed = 28;

QString describe(const CallTree::Node& node) {
  const QString name = "<b>" + to_qt(shorten(node.name.text(), 300)).toHtmlEscaped() + "</b><br>";
  const QString total = duration_text(to_milliseconds(node.total));
  if (node.parent == CallTree::kNoNode) return name + total + " in calls";
  return name + QString("%1 in %2, of which %3 is its own<br>%4")
                    .arg(total, to_qt(counted(node.count, "call")), duration_text(to_milliseconds(node.self)),
                         to_qt(phase_name(node.phase)));
}

}  // namespace

FlameGraph::Calls::Calls(CallTree whole) : tree(std::move(whole)), children(tree.nodes().size()) {
  const std::vector<CallTree::Node>& nodes = tree.nodes();
  for (int i = 0; i < std::ssize(nodes); ++i)
    (nodes[i].parent == CallTree::kNoNode ? threads : children[nodes[i].parent]).push_back(i);
  const auto rank = [&](int i) { return std::pair(!nodes[i].drives, -nodes[i].total); };
  std::ranges::stable_sort(threads, {}, rank);
  for (std::vector<int>& own : children) std::ranges::stable_sort(own, {}, rank);
}

FlameGraph::FlameGraph() {
  setObjectName("flame-graph");
  setAccessibleName("Flame graph of the host's time");
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  verticalScrollBar()->setSingleStep(kRowHeight);
}

void FlameGraph::show_calls(std::shared_ptr<const Calls> calls) {
  calls_ = std::move(calls);
  zoom_to(CallTree::kNoNode);
}

void FlameGraph::pick(Label name) {
  picked_ = name;
  const auto first = std::ranges::find(boxes_, name, [&](const Box& box) { return node_of(box).name; });
  if (first != boxes_.end())
    verticalScrollBar()->setValue(qRound(first->area.center().y()) - viewport()->height() / 2);
  viewport()->update();
}

void FlameGraph::zoom_to(int node) {
  zoomed_ = node;
  lay_out_boxes();
}

Nanoseconds FlameGraph::time_across() const {
  const std::vector<CallTree::Node>& nodes = calls_->tree.nodes();
  if (zoomed_ != CallTree::kNoNode) return nodes[zoomed_].total;
  Nanoseconds all = 1;
  for (const int thread : calls_->threads) all += nodes[thread].total;
  return all;
}

void FlameGraph::lay_out_boxes() {
  boxes_.clear();
  const double width = viewport()->width();
  if (calls_ && zoomed_ == CallTree::kNoNode) {
    add_boxes(calls_->threads, 0, 0, width / static_cast<double>(time_across()));
  } else if (calls_) {
    const std::vector<CallTree::Node>& nodes = calls_->tree.nodes();
    std::vector<int> above;
    for (int node = nodes[zoomed_].parent; node != CallTree::kNoNode; node = nodes[node].parent)
      above.push_back(node);
    for (int row = 0; row < std::ssize(above); ++row)
      boxes_.push_back({above.rbegin()[row], QRectF(0, row * kRowHeight, width, kRowHeight)});
    add_boxes({&zoomed_, 1}, 0, static_cast<int>(above.size()), width / static_cast<double>(time_across()));
  }
  double bottom = 0;
  for (const Box& box : boxes_) bottom = std::max(bottom, box.area.bottom());
  verticalScrollBar()->setRange(0, std::max(0, qRound(bottom) - viewport()->height()));
  verticalScrollBar()->setPageStep(viewport()->height());
  viewport()->update();
}

void FlameGraph::add_boxes(std::span<const int> nodes, double left, int row, double pixels_per_time) {
  if (row == kMostRows) return;
  for (const int node : nodes) {
    const double width = static_cast<double>(calls_->tree.nodes()[node].total) * pixels_per_time;
    if (width < kNarrowest) continue;
    boxes_.push_back({node, QRectF(left, row * kRowHeight, width, kRowHeight)});
    add_boxes(calls_->children[node], left, row + 1, pixels_per_time);
    left += width;
  }
}

const FlameGraph::Box* FlameGraph::box_at(QPointF position) const {
  position.ry() += verticalScrollBar()->value();
  const auto box =
      std::ranges::find_if(boxes_, [&](const Box& each) { return each.area.contains(position); });
  return box != boxes_.end() ? &*box : nullptr;
}

void FlameGraph::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), theme().panel);
  if (boxes_.empty()) {
    painter.setPen(theme().muted);
    painter.drawText(viewport()->rect(), Qt::AlignCenter, "No host spans here");
  }
  for (const Box& box : boxes_) {
    const QRectF area = box.area.translated(0, -verticalScrollBar()->value()).adjusted(0, 0, -1, -1);
    if (area.bottom() < 0 || area.top() > viewport()->height()) continue;
    paint_box(painter, box, area);
  }
}

void FlameGraph::paint_whole(QPainter& painter, QSize size) const {
  const QTransform stretch =
      QTransform::fromScale(static_cast<double>(size.width()) / viewport()->width(), 1);
  for (const Box& box : boxes_) {
    const QRectF area = stretch.mapRect(box.area).adjusted(0, 0, -1, -1);
    if (area.isValid() && area.bottom() <= size.height()) paint_box(painter, box, area);
  }
}

void FlameGraph::paint_box(QPainter& painter, const Box& box, const QRectF& area) const {
  const CallTree::Node& node = node_of(box);
  const QColor fill = node.parent == CallTree::kNoNode ? theme().border : phase_color(node.phase);
  const bool is_dimmed = picked_ != Label() && node.name != picked_;
  painter.setOpacity(is_dimmed ? 0.3 : 1);
  painter.fillRect(area, fill);
  if (area.width() < kNarrowestNamed) return;
  painter.setOpacity(1);
  painter.setPen(is_dimmed ? theme().text : qGray(fill.rgb()) > 125 ? QColor(Qt::black) : QColor(Qt::white));
  painter.drawText(area.adjusted(4, 0, 0, 0), Qt::AlignVCenter,
                   painter.fontMetrics().elidedText(to_qt(shorten(node.name.text(), 200)), Qt::ElideMiddle,
                                                    static_cast<int>(area.width()) - 8));
}

void FlameGraph::resizeEvent(QResizeEvent* /*event*/) { lay_out_boxes(); }

void FlameGraph::mousePressEvent(QMouseEvent* event) {
  const Box* box = box_at(event->position());
  const bool zooms_out = box == nullptr || (box->area.top() == 0 && zoomed_ != CallTree::kNoNode);
  zoom_to(zooms_out ? CallTree::kNoNode : box->node);
}

void FlameGraph::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Backspace && zoomed_ != CallTree::kNoNode) {
    zoom_to(calls_->tree.nodes()[zoomed_].parent);
  } else {
    QAbstractScrollArea::keyPressEvent(event);
  }
}

bool FlameGraph::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const Box* box = box_at(help->pos());
  QToolTip::showText(help->globalPos(), box != nullptr ? describe(node_of(*box)) : QString(), this);
  return true;
}

}  // namespace phaselens::ui
