#include "ui/model/partner_files.h"

#include "core/base/text.h"
#include "core/inference/model_file.h"

namespace phaselens::ui {
namespace {

// Any other file is taken to belong to the input, so a new setting cannot score one picture by another's
// data.
constexpr std::array<std::string_view, 4> kPartsOfANetwork{"model", "labels", "weights", "bias"};

bool names_partner_file(const Parameter& parameter, const std::string& value) {
  return parameter.type == ParameterType::file && !value.empty() &&
         std::ranges::count(parameter.choices, value) == 0 &&
         std::ranges::count(kPartsOfANetwork, parameter.name) == 0 && !is_model_path(value);
}

}  // namespace

void carry_stages_over(const Workspace& workspace, Contents& next) {
  // Files that were chosen before anything was open are meant for what comes.
  const bool keeps_partners = workspace.title().isEmpty() ||
                              (workspace.clip() && workspace.clip()->info().path == next.clip->info().path);
  next.stages = workspace.stages();
  for (auto& [settings, is_on, input] : next.stages) {
    std::vector<std::string> dropped;
    for (const Parameter& parameter : settings.spec().parameters) {
      const bool is_dropped = !keeps_partners && names_partner_file(parameter, settings.text(parameter.name));
      if (is_dropped) dropped.push_back(parameter.label);
      if (is_dropped || parameter.type == ParameterType::strokes || parameter.type == ParameterType::point)
        settings.set(parameter.name, parameter.default_value);
    }
    if (dropped.empty() || !std::exchange(is_on, false)) continue;
    next.origin.warnings.push_back(
        settings.spec().title + " is off, since its files belonged to what was open before: " +
        join(dropped, ", ") + ". Choose them for this input, and turn it on again.");
  }
  for (StageChoice& reader : next.stages) {
    const auto feeds_it = [&](const StageChoice& stage) {
      return stage.is_on && stage.settings.spec().id == reader.input;
    };
    if (std::ranges::none_of(next.stages, feeds_it)) reader.input.clear();
  }
}

}  // namespace phaselens::ui
