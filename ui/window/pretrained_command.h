#pragma once

#include <QWidget>

namespace phaselens::ui {

class Banner;
class Commands;
class PretrainedController;

// Get the network that a stage lacks. The banner offers that, in place of the error that names a command, so
// this must follow the banner's own connection to the messages.
void bind_pretrained_command(const Commands& commands, PretrainedController& pretrained, Banner& banner);

}  // namespace phaselens::ui
