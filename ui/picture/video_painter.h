#pragma once

#include "core/run/overlays.h"
#include "ui/picture/scene_painter.h"

namespace phaselens::ui {

// Paints a video's frames as the window does, from a copy of the points as they are now. For any one thread.
FramePainter make_video_painter(Workspace& workspace, const OverlayOptions& options);

}  // namespace phaselens::ui
