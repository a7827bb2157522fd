#pragma once

#include <QPainter>

#include "ui/model/point_set.h"
#include "ui/panels/frame_axis.h"

namespace phaselens::ui {

// A point's track along the axis: a bar where it is visible, a thinner one where it is weak, and a line where
// it is hidden. Frames that the user has marked are hatched or outlined, and anchors are diamonds.
void paint_lane(QPainter& painter, const FrameAxis& axis, const PointSet::Point& point);

void paint_anchor(QPainter& painter, const FrameAxis& axis, int frame, const QColor& fill);

// Dims what lies outside those frames.
void dim_outside(QPainter& painter, const FrameAxis& axis, FrameRange frames);

}  // namespace phaselens::ui
