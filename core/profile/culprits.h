#pragma once

#include <optional>
#include <string>

#include "core/profile/call_tree.h"

namespace phaselens {

// A place in the user's program, and the wall time of one phase that went to it.
struct CodePlace {
  Label line;  // the user's innermost Python function, if stacks were recorded
  Label call;  // the range, operator or library call under that
  Nanoseconds time = 0;

  // "aten::item at train.py(12): log".
  std::string describe() const;
};

// The place of each of the tree's nodes, with no time.
std::vector<CodePlace> locate_nodes(const CallTree& tree);

// Sums the nodes' times by their places. The costliest first.
std::vector<CodePlace> rank_places(std::span<const CodePlace> of_nodes,
                                   const std::function<Nanoseconds(std::size_t node)>& time_of);

// A sentence, after a space, that names what is behind a good part of a phase's time, with each one's time
// per step if steps are given. Empty if nothing stands out.
std::string name_culprits(std::span<const CodePlace> places, double phase_time,
                          std::optional<double> steps = {});

}  // namespace phaselens
