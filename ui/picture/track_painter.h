#pragma once

#include "ui/model/picture_maker.h"
#include "ui/model/reference.h"
#include "ui/picture/scene_painter.h"

namespace phaselens::ui {

// The points and what goes with them.
struct TrackScene {
  std::span<const PointSet::Point> points;
  const Reference& reference;
  const LengthScale& scale;
};

// Paints the truth, the tracks and their labels over the frame. Any thread may call it.
void paint_track_scene(QImage& surface, const ShownFrame& shown, const TrackScene& scene,
                       const Viewport& viewport, const OverlayOptions& options);

// Null if the point has no marker on that frame.
const TrackSample* in_picture(const PointSet::Point& point, const ShownFrame& shown);

// Whether solo leaves out the points that are not selected. It does not while none is.
bool shows_only_selected(std::span<const PointSet::Point> points, const OverlayOptions& options);

}  // namespace phaselens::ui
