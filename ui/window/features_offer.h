#pragma once

namespace phaselens::ui {

class Banner;
class Workspace;

// Shows the warning that most points were lost, once for each clip, with a button that switches to the
// features method.
void offer_features_on_losses(Workspace& workspace, Banner& banner);

}  // namespace phaselens::ui
