#include "ui/model/pretrained_controller.h"

#include "core/inference/pretrained_fetch.h"

namespace phaselens::ui {
namespace {

std::vector<std::string> fetch_for_window(const Pretrained& network, const std::string& folder,
                                          const Progress& progress) try {
  return fetch_pretrained(network, folder, progress);
} catch (const DownloadFailed& failure) {
  throw Error(std::string(failure.what()) + " Try again, or choose From a folder for a copy of " +
              network.weights.repository + '.');
}

}  // namespace

const Pretrained* offered_network(const Settings& settings, const Parameter& parameter) {
  if (parameter.type != ParameterType::file || !settings.applies(parameter)) return nullptr;
  const std::string& value = settings.text(parameter.name);
  const std::string& other = parameter.applies_when.parameter;
  for (const std::string& choice : parameter.choices) {
    const Pretrained* network = find_pretrained(choice);
    if (network == nullptr) continue;
    if (value.empty() ? other.empty() || settings.text(other) == network->kind : value == choice)
      return network;
  }
  return nullptr;
}

PretrainedController::PretrainedController(Workspace& workspace) : workspace_(workspace) {
  // The command line may fetch one at any time, and the user may delete one.
  connect(&workspace, &Workspace::stages_changed, this, &PretrainedController::look_in_cache);
  connect(&workspace.engine(), &RunEngine::finished, this, &PretrainedController::look_in_cache);
  connect(&workspace, &Workspace::stages_changed, this, &PretrainedController::changed);
  connect(&workspace.tasks(), &Tasks::changed, this, [this] {
    if (!workspace_.tasks().is_busy() && std::exchange(is_fetching_, false)) emit changed();
  });
  look_in_cache();
}

const Pretrained* PretrainedController::missing_for(const StageSpec& spec, const Parameter& parameter) const {
  const Pretrained* network = offered_network(workspace_.stage(spec).settings, parameter);
  return missing_.contains(network) ? network : nullptr;
}

const Pretrained* PretrainedController::first_missing() const {
  for (const StageChoice& stage : workspace_.stages()) {
    for (const Parameter& parameter : stage.settings.spec().parameters) {
      const Pretrained* network = missing_for(stage.settings.spec(), parameter);
      if (stage.is_on && network != nullptr) return network;
    }
  }
  return nullptr;
}

const Pretrained* PretrainedController::note_failure(const QString& message) {
  const Pretrained* network = MissingPretrained::named_in(message.toStdString());
  if (network != nullptr && missing_.insert(network).second) emit changed();
  return network;
}

void PretrainedController::fetch(const Pretrained& network, const QString& folder) {
  const auto task = [this, &network, folder = folder.toStdString()](const Progress& progress) {
    return [this, &network, warnings = fetch_for_window(network, folder, progress)] {
      put_to_use(network);
      emit workspace_.message(Severity::note, QString::fromStdString(network.title + " is ready."));
      for (const std::string& warning : warnings)
        emit workspace_.message(Severity::warning, QString::fromStdString(warning));
    };
  };
  emit workspace_.messages_outdated();
  workspace_.tasks().start(QString::fromStdString("Getting " + network.title), task);
  is_fetching_ = true;
  emit changed();
}

void PretrainedController::look_in_cache() {
  thread_.drop_waiting();
  thread_.add([this](const std::stop_token&) {
    std::set<const Pretrained*> missing;
    for (const Pretrained& network : pretrained_networks()) {
      if (!network.is_fetched()) missing.insert(&network);
    }
    post(this, [this, missing] {
      if (std::exchange(missing_, missing) != missing) emit changed();
    });
  });
}

void PretrainedController::put_to_use(const Pretrained& network) {
  missing_.erase(&network);
  emit changed();
  bool should_run = false;
  for (StageChoice stage : workspace_.stages()) {
    for (const Parameter& parameter : stage.settings.spec().parameters) {
      if (!stage.is_on || offered_network(stage.settings, parameter) != &network) continue;
      // Where the other setting picks the network, this one stays free for that setting's other values.
      const bool must_name_it =
          stage.settings.text(parameter.name).empty() && parameter.applies_when.parameter.empty();
      should_run |= !must_name_it;
      if (!must_name_it) continue;
      stage.settings.set(parameter.name, network.name);
      workspace_.set_stage(stage);
    }
  }
  if (should_run) workspace_.run_everything();
}

}  // namespace phaselens::ui
