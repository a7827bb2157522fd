#pragma once

#include <QImage>

#include "core/run/frame_result.h"
#include "ui/picture/viewport.h"

namespace phaselens::ui {

// A detector's boxes, the best on top, each with its class and score if labels are on.
void paint_detections(QImage& surface, const std::vector<Box>& boxes, const Viewport& viewport,
                      bool with_labels);

}  // namespace phaselens::ui
