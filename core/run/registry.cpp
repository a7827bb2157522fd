#include "core/run/registry.h"

#include <fmt/core.h>

#include "core/base/error.h"

namespace phaselens {

void Registry::add(const Operator& added) {
  operators_.push_back(&added);
  if (added.add_methods != nullptr) added.add_methods(methods_);
}

const Operator* Registry::find(std::string_view id) const {
  const auto found =
      std::ranges::find_if(operators_, [&](const Operator* one) { return one->spec.id == id; });
  return found != operators_.end() ? *found : nullptr;
}

const Operator& Registry::get(std::string_view id) const {
  if (const Operator* found = find(id)) return *found;
  throw Error(fmt::format("This PhaseLens has no stage '{}'.", id));
}

bool Registry::runs_on(const Settings& settings, Family family) const {
  const StageSpec& spec = settings.spec();
  if (std::ranges::count(spec.parameters, "method", &Parameter::name) == 0) return true;
  const auto exists_on = [&](Family one) { return methods_.has(spec.id, settings.text("method"), one); };
  return exists_on(family) || !exists_on(family == Family::cpu ? Family::device : Family::cpu);
}

}  // namespace phaselens
