#include "ui/picture/video_painter.h"

#include "ui/model/workspace.h"
#include "ui/picture/legends.h"
#include "ui/picture/track_painter.h"

namespace phaselens::ui {
namespace {

// In a larger picture markers and text grow, so that they look as they do in the window.
constexpr double kUsualShortSide = 540;

}  // namespace

FramePainter make_video_painter(Workspace& workspace, const OverlayOptions& options) {
  const bool has_tracks = workspace.can_edit_points();
  const auto points = std::make_shared<const std::vector<PointSet::Point>>(workspace.points().points());
  return [=, reference = workspace.reference(), scale = workspace.points().scale()](
             ImageView<Rgb> picture, int frame, const std::vector<FrameResult>& results) {
    QImage target(reinterpret_cast<uchar*>(picture.data), picture.width, picture.height, picture.stride,
                  QImage::Format_RGB888);
    ShownFrame shown{target.convertToFormat(QImage::Format_RGB32), frame};
    std::ranges::transform(results, std::back_inserter(shown.layers), to_layer);
    QImage surface = shown.image.copy();
    if (surface.isNull()) throw std::bad_alloc();
    surface.setDevicePixelRatio(std::max(1.0, std::min(picture.width, picture.height) / kUsualShortSide));
    Viewport whole;
    whole.set_view(surface.deviceIndependentSize());
    whole.set_picture(shown.image.size(), 1);
    paint_frame(surface, shown, whole, options);
    if (has_tracks) paint_track_scene(surface, shown, {*points, reference, scale}, whole, options);
    QPainter painter(&surface);
    painter.setRenderHint(QPainter::Antialiasing);
    paint_legends(painter, {QPoint(), surface.deviceIndependentSize().toSize()}, shown.layers);
    painter.end();
    surface.setDevicePixelRatio(1);
    QPainter(&target).drawImage(0, 0, surface);
  };
}

}  // namespace phaselens::ui
