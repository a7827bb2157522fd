#pragma once

#include <string>
#include <vector>

namespace phaselens {

// Whether it is a folder that PyTorch, JAX or TensorFlow wrote a profile into, and not one of pictures.
bool is_log_folder(const std::string& path);

// The newest trace in a log folder, with a warning if there are others. Any other path is given back.
std::string trace_to_open(const std::string& path, std::vector<std::string>& warnings);

}  // namespace phaselens
