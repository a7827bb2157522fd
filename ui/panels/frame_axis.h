#pragma once

#include <QRect>
#include <cmath>

#include "core/base/frame_source.h"
#include "ui/panels/step_columns.h"

namespace phaselens::ui {

// Frames side by side across an area, each as wide as the next.
struct FrameAxis {
  FrameRange frames;
  QRect area;

  double frame_width() const { return static_cast<double>(area.width()) / std::max(1, frames.count()); }
  double left_of(int frame) const { return area.left() + (frame - frames.begin) * frame_width(); }
  double middle_of(int frame) const { return left_of(frame) + frame_width() / 2; }
  // The nearest of its frames.
  int frame_at(double x) const {
    const double frame = frames.begin + std::floor((x - area.left()) / std::max(frame_width(), 1e-9));
    return static_cast<int>(std::clamp<double>(frame, frames.begin, std::max(frames.begin, frames.end - 1)));
  }
  // The part of the area that those frames take.
  QRectF area_of(FrameRange part) const {
    return QRectF(QPointF(left_of(part.begin), area.top()), QPointF(left_of(part.end), area.bottom() + 1)) &
           area;
  }

  // Round frame numbers, far enough apart to be labelled.
  std::vector<int> ticks() const {
    constexpr double kLeastSpacing = 56;
    const int gap = std::max(1, qRound(tick_gap(kLeastSpacing / std::max(frame_width(), 1e-6))));
    std::vector<int> ticks;
    for (int frame = (frames.begin + gap - 1) / gap * gap; frame < frames.end; frame += gap)
      ticks.push_back(frame);
    return ticks;
  }
};

}  // namespace phaselens::ui
