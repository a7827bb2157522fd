#include "ui/picture/legends.h"

#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

constexpr int kGap = 8;
const QColor kCard(16, 18, 22, 215);
const QColor kQuiet(170, 177, 192);

// Lays cards side by side from the bottom left, and starts a row above when one is full.
class FlowLayout {
 public:
  FlowLayout(QPainter& painter, const QRect& view)
      : painter_(painter), view_(view), next_(view.bottomLeft() + QPoint(kGap, -kGap)) {}

  // Gives the room inside.
  QRect add_card(QSize inside) {
    QRect card(QPoint(), inside + QSize(2 * kGap, kGap + 2));
    if (next_.x() > view_.left() + kGap && next_.x() + card.width() > view_.right())
      next_ = {view_.left() + kGap, top_ - kGap};
    card.moveBottomLeft(next_);
    next_.rx() += card.width() + kGap;
    top_ = std::min(top_, card.top());
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(kCard);
    painter_.drawRoundedRect(card, 6, 6);
    painter_.setBrush(Qt::NoBrush);
    painter_.setPen(Qt::white);
    return card.marginsRemoved({kGap, kGap / 2 + 1, kGap, kGap / 2 + 1});
  }

 private:
  QPainter& painter_;
  QRect view_;
  QPoint next_;
  int top_ = view_.bottom();
};

void paint_insets(QPainter& painter, FlowLayout& layout, const QRect& view, const FrameResult& result) {
  const auto count = static_cast<int>(result.insets.size());
  const Size size = result.insets.front().picture.size();
  const QSize shown =
      QSize(size.width, size.height).scaled(view.width() / 2 / count, view.height() / 4, Qt::KeepAspectRatio);
  const QString title = to_qt(result.insets_title);
  const int line = painter.fontMetrics().height();
  const QRect inside = layout.add_card(
      {std::max(count * (shown.width() + kGap) - kGap, painter.fontMetrics().horizontalAdvance(title)),
       shown.height() + line + kGap});
  painter.drawText(inside, Qt::AlignTop, title);
  QRect place(inside.topLeft() + QPoint(0, line + kGap / 2), shown);
  for (const auto& [picture, border] : result.insets) {
    const ImageView<const Rgb> pixels = picture.view();
    painter.drawImage(place, QImage(reinterpret_cast<const uchar*>(pixels.data), pixels.width, pixels.height,
                                    pixels.stride, QImage::Format_RGB888));
    painter.setPen(QPen(to_color(border), 2));
    painter.drawRect(place);
    place.translate(shown.width() + kGap, 0);
  }
}

void paint_color_bar(QPainter& painter, FlowLayout& layout, const ColorBar& bar) {
  constexpr int kWidth = 190;
  constexpr int kHeight = 7;
  const int line = painter.fontMetrics().height();
  const QString title = to_qt(bar.title);
  const QRect inside = layout.add_card(
      {std::max(kWidth, painter.fontMetrics().horizontalAdvance(title)), 2 * line + kHeight + 4});
  painter.drawText(inside, Qt::AlignTop, title);
  QLinearGradient colors(inside.topLeft(), inside.topRight());
  for (int stop = 0; stop <= 32; ++stop)
    colors.setColorAt(stop / 32.0, to_color(map_color(bar.map, static_cast<float>(stop) / 32)));
  painter.fillRect(QRect(inside.left(), inside.top() + line + 2, inside.width(), kHeight), colors);
  painter.setPen(kQuiet);
  const int last = static_cast<int>(bar.ticks.size()) - 1;
  for (int i = 0; last > 0 && i <= last; ++i) {
    const QString text = to_qt(bar.ticks[i]);
    const int width = painter.fontMetrics().horizontalAdvance(text);
    const int left =
        std::clamp(i * inside.width() / last - width / 2, 0, std::max(0, inside.width() - width));
    painter.drawText(inside.adjusted(left, 0, 0, 0), Qt::AlignBottom, text);
  }
}

void paint_ranking(QPainter& painter, FlowLayout& layout, const FrameResult& result) {
  constexpr int kWidth = 210;
  constexpr int kBar = 3;
  const QFontMetrics metrics = painter.fontMetrics();
  const int row = metrics.height() + kBar + 3;
  const QString title = to_qt(result.ranking_title);
  QRect line = layout.add_card({std::max(kWidth, metrics.horizontalAdvance(title)),
                                static_cast<int>(result.ranking.size() + 1) * row - kBar});
  painter.setPen(kQuiet);
  painter.drawText(line, Qt::AlignTop, title);
  line.setTop(line.top() + row - kBar);
  painter.setPen(Qt::white);
  for (const Ranked& entry : result.ranking) {
    const int room = line.width() - metrics.horizontalAdvance(" 100.0%");
    painter.drawText(line, Qt::AlignTop, metrics.elidedText(to_qt(entry.label), Qt::ElideRight, room));
    painter.drawText(line, Qt::AlignTop | Qt::AlignRight, to_qt(entry.percent()));
    const int length = std::max(kBar, qRound(entry.share * static_cast<float>(line.width())));
    painter.fillRect(QRect(line.left(), line.top() + metrics.height(), length, kBar), to_color(entry.color));
    line.setTop(line.top() + row);
  }
}

void paint_figures(QPainter& painter, FlowLayout& layout, std::span<const Figure> figures) {
  const QFontMetrics metrics = painter.fontMetrics();
  int width = 0;
  for (const Figure& figure : figures)
    width = std::max(width, metrics.horizontalAdvance(to_qt(figure.label + figure.text)) + kGap + 4);
  QRect line = layout.add_card({width, static_cast<int>(figures.size()) * metrics.height()});
  for (const Figure& figure : figures) {
    painter.setPen(kQuiet);
    painter.drawText(line, Qt::AlignTop, to_qt(figure.label));
    painter.setPen(Qt::white);
    painter.drawText(line, Qt::AlignTop | Qt::AlignRight, to_qt(figure.text));
    line.setTop(line.top() + metrics.height());
  }
}

}  // namespace

void paint_legends(QPainter& painter, const QRect& view, const std::vector<Layer>& layers) {
  // Short cards hide less of the picture.
  constexpr std::size_t kFiguresOnACard = 3;
  painter.save();
  painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
  QFont font = painter.font();
  font.setPixelSize(11);
  painter.setFont(font);
  FlowLayout layout(painter, view);
  for (const Layer& layer : layers) {
    const FrameResult& result = *layer.result;
    if (!result.insets.empty()) paint_insets(painter, layout, view, result);
    if (!result.ranking.empty()) paint_ranking(painter, layout, result);
    if (result.color_bar) paint_color_bar(painter, layout, *result.color_bar);
    for (std::size_t first = 0; first < result.figures.size(); first += kFiguresOnACard)
      paint_figures(
          painter, layout,
          std::span(result.figures).subspan(first, std::min(kFiguresOnACard, result.figures.size() - first)));
  }
  painter.restore();
}

}  // namespace phaselens::ui
