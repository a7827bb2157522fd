#include "core/profile/culprits.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/profile/python_names.h"

namespace phaselens {
namespace {

// Of a phase's time: what the first place must have to be named, and each one after it.
constexpr double kLeastShare = 0.2;
constexpr double kLeastFollowingShare = 0.04;
constexpr std::size_t kMostNamed = 4;

struct Context {
  CodePlace place;
  bool is_settled = false;  // nothing deeper in a library says more than its call does
};

Context context_of(const CallTree::Node& node, bool is_users, Context around) {
  // A function that is being compiled is not where the time goes.
  if (node.action != Action::compile && is_users) return {{node.name, {}}};
  CodePlace& place = around.place;
  const bool is_telling = node.action == Action::user_range || (node.is_call && node.phase == Phase::setup);
  if (is_telling || place.call == Label() ||
      (!around.is_settled && (node.is_stage || place.line == Label()))) {
    place.call = node.name;
    around.is_settled = node.is_stage || node.action == Action::compile;
  }
  return around;
}

std::string brief(Label name) { return shorten(without_long_path(name.text()), 90); }

std::vector<CodePlace> merged_by_line(std::span<const CodePlace> places) {
  std::unordered_map<Label, Nanoseconds, LabelHash> times;
  for (const CodePlace& place : places) times[place.line] += place.time;
  std::vector<CodePlace> lines;
  for (const auto& [line, time] : times) {
    if (line != Label()) lines.push_back({line, {}, time});
  }
  std::ranges::sort(lines, {},
                    [](const CodePlace& place) { return std::pair(-place.time, place.line.text()); });
  return lines;
}

std::string sentence_for(std::span<const CodePlace> places, double phase_time, std::optional<double> steps) {
  const auto share = [&](const CodePlace& place) { return static_cast<double>(place.time) / phase_time; };
  if (places.empty() || share(places[0]) < kLeastShare) return {};
  std::vector<std::string> named;
  for (const CodePlace& place : places.first(std::min(places.size(), kMostNamed))) {
    if (share(place) < kLeastFollowingShare) break;
    // A line is said once.
    const bool repeats = !named.empty() && place.call != Label() && place.line == (&place)[-1].line;
    named.push_back('"' + (repeats ? brief(place.call) : place.describe()) + '"');
    if (steps) named.back() += fmt::format(" ({})", format_duration(to_milliseconds(place.time) / *steps));
  }
  const std::string rest = join(std::span(named).subspan(1), ", ");
  return fmt::format(" {} of it is in {}{}.", share(places[0]) > 0.5 ? "Most" : "Much", named[0],
                     rest.empty() ? "" : "; then " + rest);
}

}  // namespace

std::string CodePlace::describe() const {
  if (line == Label() || call == Label()) return brief(line == Label() ? call : line);
  return brief(call) + " at " + brief(line);
}

std::vector<CodePlace> locate_nodes(const CallTree& tree) {
  std::vector<Context> contexts;
  std::vector<CodePlace> places;
  std::unordered_map<Label, bool, LabelHash> are_users;
  for (const CallTree::Node& node : tree.nodes()) {
    const auto [is_users, is_new] = are_users.try_emplace(node.name);
    if (is_new) is_users->second = is_users_line(node.name.text());
    contexts.push_back(node.parent == CallTree::kNoNode
                           ? Context()
                           : context_of(node, is_users->second, contexts[node.parent]));
    places.push_back(contexts.back().place);
  }
  return places;
}

std::vector<CodePlace> rank_places(std::span<const CodePlace> of_nodes,
                                   const std::function<Nanoseconds(std::size_t node)>& time_of) {
  std::map<std::pair<std::string_view, std::string_view>, CodePlace> merged;
  for (std::size_t i = 0; i < of_nodes.size(); ++i) {
    const CodePlace& place = of_nodes[i];
    if (const Nanoseconds time = time_of(i); time > 0)
      merged.try_emplace({place.line.text(), place.call.text()}, place).first->second.time += time;
  }
  std::vector<CodePlace> ranked;
  ranked.reserve(merged.size());
  for (const auto& [key, place] : merged) ranked.push_back(place);
  std::ranges::stable_sort(ranked, std::greater(), &CodePlace::time);
  return ranked;
}

std::string name_culprits(std::span<const CodePlace> places, double phase_time, std::optional<double> steps) {
  // Copies may hide behind kernels, and then take longer than their wall share.
  double placed = 0;
  for (const CodePlace& place : places) placed += static_cast<double>(place.time);
  phase_time = std::max(phase_time, placed);
  const std::string sentence = sentence_for(places, phase_time, steps);
  return sentence.empty() ? sentence_for(merged_by_line(places), phase_time, steps) : sentence;
}

}  // namespace phaselens
