#include "ui/window/features_offer.h"

#include <QAction>

#include "core/ops/track/compute/track_settings.h"
#include "core/ops/track/task/early_losses.h"
#include "ui/window/banner.h"

namespace phaselens::ui {

void offer_features_on_losses(Workspace& workspace, Banner& banner) {
  auto* use = new QAction("Use features", &banner);
  QObject::connect(use, &QAction::triggered, &banner, [&] {
    banner.hide();
    StageChoice choice = workspace.stage(track_spec());
    choice.settings.set("method", "features").set("model", "");
    workspace.set_stage(choice);
  });
  // Each click and correction is a run, which would bring it back over the picture.
  const auto was_offered = std::make_shared<bool>();
  QObject::connect(&workspace, &Workspace::clip_changed, &banner, [was_offered] { *was_offered = false; });
  QObject::connect(&workspace, &Workspace::message, &banner, [=, &banner](Severity, const QString& message) {
    if (tells_of_early_losses(message.toStdString()) && !std::exchange(*was_offered, true))
      banner.offer(message, *use);
  });
}

}  // namespace phaselens::ui
