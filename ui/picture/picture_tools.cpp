#include "ui/picture/picture_tools.h"

#include <QLineF>

#include "core/base/strokes.h"
#include "ui/model/workspace.h"

namespace phaselens::ui {
namespace {

// In view pixels.
constexpr double kHandleRadius = 11;
constexpr double kBrushRadius = 20;

}  // namespace

bool Divider::is_shown() const {
  return std::ranges::any_of(workspace_.player().shown().layers,
                             [](const Layer& layer) { return layer.result->is_after_picture; });
}

double Divider::x() const {
  return viewport_.picture_in_view().left() + share_ * viewport_.picture_in_view().width();
}

bool Divider::is_under(QPointF in_view) const {
  return is_shown() && std::abs(in_view.x() - x()) <= kHandleRadius;
}

void Divider::move_to(QPointF in_view) {
  const QRectF picture = viewport_.picture_in_view();
  share_ = std::clamp((in_view.x() - picture.left()) / picture.width(), 0.0, 1.0);
}

void Divider::paint(QPainter& painter, const QRectF& view) const {
  if (!is_shown()) return;
  const QRectF seen = viewport_.picture_in_view() & view;
  const QPointF middle(x(), seen.center().y());
  const QColor dark(16, 18, 22, 200);
  painter.setPen(QPen(Qt::white, 1.5));
  painter.drawLine(QPointF(x(), seen.top()), QPointF(x(), seen.bottom()));
  painter.setBrush(dark);
  painter.drawEllipse(middle, kHandleRadius, kHandleRadius);
  for (const int side : {-1, 1}) {
    painter.setPen(QPen(Qt::white, 1.5));
    painter.drawPolyline(QPolygonF({middle + QPointF(3 * side, -3.5), middle + QPointF(6.5 * side, 0),
                                    middle + QPointF(3 * side, 3.5)}));
    const QString text = side < 0 ? "before" : "after";
    QRectF label(0, seen.top() + 8, painter.fontMetrics().horizontalAdvance(text) + 12,
                 painter.fontMetrics().height() + 4);
    side < 0 ? label.moveRight(x() - 6) : label.moveLeft(x() + 6);
    painter.setPen(Qt::NoPen);
    painter.drawRoundedRect(label, 4, 4);
    painter.setPen(Qt::white);
    painter.drawText(label, Qt::AlignCenter, text);
  }
}

std::pair<const StageSpec*, const Parameter*> Brush::target() const {
  for (const auto& [settings, is_on, input] : workspace_.stages()) {
    for (const Parameter& parameter : settings.spec().parameters) {
      if (is_on && workspace_.clip() && parameter.type == ParameterType::strokes &&
          settings.applies(parameter))
        return {&settings.spec(), &parameter};
    }
  }
  return {};
}

void Brush::begin(QPointF in_view, bool erases) {
  erases_ = erases;
  gesture_ = workspace_.begin_gesture();
  add_dabs({in_view});
}

void Brush::move_to(QPointF in_view) {
  constexpr double kSpacing = kBrushRadius / 2;
  const QLineF path(last_, in_view);
  QList<QPointF> dabs;
  for (int i = 1; i * kSpacing <= path.length(); ++i) dabs << path.pointAt(i * kSpacing / path.length());
  add_dabs(dabs);
}

void Brush::add_dabs(const QList<QPointF>& in_view) {
  const auto [spec, parameter] = target();
  if (spec == nullptr || in_view.isEmpty()) return;
  StageChoice choice = workspace_.stage(*spec);
  std::string strokes = choice.settings.text(parameter->name);
  const auto radius = static_cast<float>(std::max(1.0, kBrushRadius / viewport_.zoom()));
  for (const QPointF dab : in_view) {
    const QPointF at = viewport_.to_picture(dab);
    append_dab(strokes, {static_cast<float>(at.x()), static_cast<float>(at.y()), erases_ ? -radius : radius});
  }
  last_ = in_view.back();
  choice.settings.set(parameter->name, strokes);
  workspace_.set_stage(choice, gesture_);
}

void Brush::paint_outline(QPainter& painter, QPointF cursor) {
  painter.setBrush(Qt::NoBrush);
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 150), 3), QPen(Qt::white, 1.2)}) {
    painter.setPen(pen);
    painter.drawEllipse(cursor, kBrushRadius, kBrushRadius);
  }
}

}  // namespace phaselens::ui
