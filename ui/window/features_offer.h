#pragma once

namespace phaselens::ui {

class Banner;
class Workspace;

// Gives the warning that most points were lost a button, which switches to the features method. It must
// follow the banner's own connection to the messages.
void offer_features_on_losses(Workspace& workspace, Banner& banner);

}  // namespace phaselens::ui
