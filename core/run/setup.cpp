#include "core/run/setup.h"

#include <fmt/core.h>

#include "core/base/error.h"

namespace phaselens {
namespace {

std::string_view id_of(const Settings& stage) { return stage.spec().id; }

void require_readable(const Setup& setup, const Operator& reader, const Operator& input) {
  if (!reader.can_read(input))
    throw Error(fmt::format("{} cannot read the result of {}.", reader.spec.id, input.spec.id));
  if (std::ranges::count(setup.stages, input.spec.id, id_of) == 0) {
    throw Error(fmt::format("{} reads the result of {}, which is off. Turn that on, or read the source.",
                            reader.spec.title, input.spec.title));
  }
}

}  // namespace

Settings* Setup::find(std::string_view id) {
  if (id == pipeline.spec().id) return &pipeline;
  const auto stage = std::ranges::find(stages, id, id_of);
  return stage != stages.end() ? &*stage : nullptr;
}

std::string_view Setup::input_of(std::string_view id) const {
  const auto input = inputs.find(id);
  return input != inputs.end() ? input->second : std::string_view();
}

Setup Setup::shortened(int most_frames) const {
  Setup cut = *this;
  if (frames.count() <= most_frames) return cut;
  int first = queries.empty() ? frames.begin : frames.end;
  for (const Query& query : queries) first = std::min(first, query.at.frame);
  first = std::min(first, frames.end - most_frames);
  cut.frames = {first, first + most_frames};
  std::erase_if(cut.queries, [&](const Query& query) { return !cut.frames.contains(query.at.frame); });
  for (Query& query : cut.queries)
    std::erase_if(query.corrections,
                  [&](const Anchor& anchor) { return !cut.frames.contains(anchor.frame); });
  return cut;
}

Setup Setup::leading_to(std::string_view id) const {
  std::vector<std::string_view> kept;
  for (; !id.empty() && std::ranges::count(kept, id) == 0; id = input_of(id)) kept.push_back(id);
  Setup cut = *this;
  std::erase_if(cut.stages,
                [&](const Settings& stage) { return std::ranges::count(kept, id_of(stage)) == 0; });
  std::erase_if(cut.inputs, [&](const auto& input) { return std::ranges::count(kept, input.first) == 0; });
  return cut;
}

std::vector<const Settings*> running_order(const Setup& setup, const Registry& registry) {
  std::vector<const Settings*> waiting;
  for (const Settings& stage : setup.stages) {
    const Operator& own = registry.of(stage);
    if (own.reads_points && setup.queries.empty()) continue;
    if (const std::string_view input = setup.input_of(id_of(stage)); !input.empty())
      require_readable(setup, own, registry.get(input));
    waiting.push_back(&stage);
  }
  std::vector<const Settings*> order;
  const auto is_fed = [&](const Settings* stage) {
    const std::string_view input = setup.input_of(id_of(*stage));
    return input.empty() ||
           std::ranges::any_of(order, [&](const Settings* earlier) { return id_of(*earlier) == input; });
  };
  while (!waiting.empty()) {
    const auto next = std::ranges::find_if(waiting, is_fed);
    if (next == waiting.end()) throw Error("Two stages read each other's results. Have one read the source.");
    order.push_back(*next);
    waiting.erase(next);
  }
  return order;
}

bool can_run_on(const Setup& setup, Family family, const Registry& registry) {
  return std::ranges::all_of(running_order(setup, registry),
                             [&](const Settings* stage) { return registry.runs_on(*stage, family); });
}

}  // namespace phaselens
