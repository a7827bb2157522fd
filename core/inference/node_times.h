#pragma once

#include "core/profile/span.h"

namespace phaselens {

struct NodeTime {
  Label name;  // its operator, then its module if that is known, and its own name
  // From the start of the run.
  Nanoseconds start = 0;
  Nanoseconds end = 0;
  // Otherwise this is only the time to launch it.
  bool is_on_cpu = true;
};

// In order. A loop or a branch counts as one node.
using RunNodes = std::vector<NodeTime>;

// Reads the profile that ONNX Runtime writes. Throws Error.
std::vector<RunNodes> read_node_times(const std::string& path, const std::string& model_path);

}  // namespace phaselens
