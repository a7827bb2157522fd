#include "ui/model/stage_points.h"

#include <fmt/core.h>

#include "core/run/box_seeds.h"
#include "ui/model/workspace.h"

namespace phaselens::ui {

bool give_click_to_stage(Workspace& workspace, const Anchor& click) {
  for (const StageChoice& stage : workspace.stages()) {
    for (const Parameter& parameter : stage.settings.spec().parameters) {
      if (!stage.is_on || parameter.type != ParameterType::point || !stage.settings.applies(parameter))
        continue;
      StageChoice changed = stage;
      changed.settings.set(parameter.name, fmt::format("{:.1f},{:.1f},{}", click.x, click.y, click.frame));
      workspace.set_stage(changed);
      return true;
    }
  }
  return false;
}

void add_points_in_boxes(Workspace& workspace) {
  const ShownFrame& shown = workspace.player().shown();
  const auto holds_point = [&](const Box& box) {
    return std::ranges::any_of(workspace.points().points(), [&](const PointSet::Point& point) {
      const TrackSample* now = point.track.at(shown.index);
      return now != nullptr && now->visible && now->x >= box.left && now->x < box.right &&
             now->y >= box.top && now->y < box.bottom;
    });
  };
  std::vector<Anchor> anchors;
  bool has_boxes = false;
  for (const Layer& layer : shown.layers) {
    if (!layer.result->has_detections) continue;
    for (const Box& box : layer.result->boxes) {
      has_boxes = true;
      if (!holds_point(box))
        std::ranges::copy(anchors_in(box, {shown.image.width(), shown.image.height()}, 1, shown.index),
                          std::back_inserter(anchors));
    }
  }
  if (!anchors.empty()) {
    workspace.add_points(anchors);
    return;
  }
  emit workspace.message(Severity::note, has_boxes ? "Each box on this frame has a point already."
                                                   : "This frame has no boxes. Drop a detector on the "
                                                     "window, or go to a frame where it finds something.");
}

}  // namespace phaselens::ui
