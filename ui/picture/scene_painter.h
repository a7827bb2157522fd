#pragma once

#include <QImage>

#include "core/ops/track/task/track_drawing.h"
#include "ui/picture/viewport.h"

namespace phaselens::ui {

class Workspace;
struct ShownFrame;

struct OverlayOptions {
  bool trails = true;
  bool labels = true;
  // Where, across the picture, a changed picture takes over from the original.
  double divider = 0.5;
  int trail_frames = kUsualTrailFrames;
  bool is_solo = false;
};

// The picture and the stages' layers. Any thread may call it.
void paint_frame(QImage& surface, const ShownFrame& shown, const Viewport& viewport,
                 const OverlayOptions& options);

// Paints the picture on show and its overlays over the whole surface, which is in Format_RGB32. The viewport
// is in the surface's logical pixels.
void paint_scene(QImage& surface, Workspace& workspace, const Viewport& viewport,
                 const OverlayOptions& options);

}  // namespace phaselens::ui
