#include "ui/window/pretrained_command.h"

#include "ui/commands/commands.h"
#include "ui/panels/pretrained_button.h"
#include "ui/style/theme.h"
#include "ui/window/banner.h"

namespace phaselens::ui {

void bind_pretrained_command(const Commands& commands, PretrainedController& pretrained, Banner& banner) {
  QAction* get = commands[Command::get_network];
  const auto enable = [&, get] {
    get->setEnabled(pretrained.first_missing() != nullptr && !pretrained.is_fetching());
  };
  enable();
  QObject::connect(&pretrained, &PretrainedController::changed, get, enable);
  QObject::connect(get, &QAction::triggered, &banner,
                   [&] { ask_to_fetch(*banner.window(), pretrained, *pretrained.first_missing()); });
  const auto offer = [&, get](Severity /*severity*/, const QString& message) {
    const Pretrained* network = pretrained.note_failure(message);
    if (network == nullptr) return;
    banner.offer(QString("%1 (%2, %3) has not been downloaded yet.")
                     .arg(to_qt(network->title), to_qt(network->download_size()), to_qt(network->licence)),
                 *get);
  };
  QObject::connect(&pretrained.workspace(), &Workspace::message, &banner, offer);
}

}  // namespace phaselens::ui
