#pragma once

#include "core/profile/node_tree.h"

namespace phaselens {

// A network's time by operator and by module, for the terminal. What is small is summed, and never left out.
std::string node_tables(const NodeTrees& trees);

}  // namespace phaselens
