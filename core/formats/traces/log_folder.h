#pragma once

#include <string>
#include <vector>

namespace phaselens {

// Whether it is a folder that PyTorch, JAX or TensorFlow wrote a profile into, and not one of pictures.
bool is_log_folder(const std::string& path);

// The newest trace in a log folder, with a warning if there are others. A file's path is given back.
// Throws Error for a folder that has none.
std::string trace_to_open(const std::string& path, std::vector<std::string>& warnings);

}  // namespace phaselens
