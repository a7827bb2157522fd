#pragma once

#include "core/profile/summary.h"

namespace phaselens {

// Some of a network's nodes, and their time in the whole run.
struct NodeGroup {
  std::string name;
  int nodes = 0;
  std::int64_t calls = 0;
  double total_ms = 0;
  // The costliest first. They add up to it, and a single node has none.
  std::vector<NodeGroup> children = {};
};

// The nodes among a run's kernels, grouped in two ways. Each root holds them all, and is empty if no network
// ran.
struct NodeTrees {
  explicit NodeTrees(const Summary& summary);

  NodeGroup by_operator;
  // As the nodes' names tell. A module that holds only one other shares its row.
  NodeGroup by_module;
};

// The group of the nodes whose names tell no module.
inline constexpr std::string_view kNoModule = "(no module)";

}  // namespace phaselens
