#include "ui/panels/pretrained_button.h"

#include <QPushButton>

#include "core/inference/pretrained_fetch.h"
#include "ui/commands/dialogs.h"
#include "ui/style/theme.h"

namespace phaselens::ui {

void ask_to_fetch(QWidget& window, PretrainedController& pretrained, const Pretrained& network) {
  const QString question =
      QString("Download %1?\n\n%2.\n\nSize: %3\nLicence: %4\nFrom: %5/%6")
          .arg(to_qt(network.title), to_qt(network.description), to_qt(network.download_size()),
               to_qt(network.licence), to_qt(model_hub()), to_qt(network.weights.repository));
  ask_choice(window, question, {"Download", "From a folder…"}, [&](int answer) {
    if (answer == 0) {
      pretrained.fetch(network);
      return;
    }
    ask_folder_to_open(window, to_qt("The folder with " + network.weights.name + " of " + network.title),
                       [&](const QString& folder) { pretrained.fetch(network, folder); });
  });
}

void add_pretrained_button(QFormLayout& form, PretrainedController& pretrained, const StageSpec& spec,
                           const Parameter& parameter) {
  if (std::ranges::none_of(parameter.choices, find_pretrained)) return;
  auto* button = new QPushButton;
  button->setObjectName(to_qt(spec.id + '.' + parameter.name + ".get"));
  button->setFocusPolicy(Qt::TabFocus);
  button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  form.addRow(button);
  const auto show = [&, button] {
    const Pretrained* network = pretrained.missing_for(spec, parameter);
    form.setRowVisible(button, network != nullptr);
    if (network == nullptr) return;
    button->setText(to_qt("Get " + network->title + "…"));
    button->setToolTip(
        to_qt(network->description + ". " + network->download_size() + ", " + network->licence));
    button->setEnabled(!pretrained.is_fetching());
  };
  show();
  QObject::connect(&pretrained, &PretrainedController::changed, button, show);
  QObject::connect(button, &QPushButton::clicked, button, [&, button] {
    if (const Pretrained* network = pretrained.missing_for(spec, parameter))
      ask_to_fetch(*button->window(), pretrained, *network);
  });
}

}  // namespace phaselens::ui
