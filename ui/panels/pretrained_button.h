#pragma once

#include <QFormLayout>

#include "ui/model/pretrained_controller.h"

namespace phaselens::ui {

// Gives the size, licence and source, and fetches it if the user agrees.
void ask_to_fetch(QWidget& window, PretrainedController& pretrained, const Pretrained& network);

// For a setting that offers pretrained networks, adds a row that shows while its network has to be fetched.
void add_pretrained_button(QFormLayout& form, PretrainedController& pretrained, const StageSpec& spec,
                           const Parameter& parameter);

}  // namespace phaselens::ui
