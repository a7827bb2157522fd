#pragma once

#include <QString>

#include "core/run/registry.h"

namespace phaselens::ui {

// The same message, naming the window's controls in place of our flags. Other programs' flags stay.
QString plain_message(QString text, const Registry& registry);

}  // namespace phaselens::ui
