#pragma once

#include <span>
#include <string>
#include <vector>

namespace phaselens {

// A C++ kernel's name without its return type, namespaces and parameters. Other names stay as they are.
std::string plain_kernel_name(std::string_view name);

// The names in about `width` bytes each. Those that would read the same show where they differ instead.
std::vector<std::string> shorten_apart(std::span<const std::string> names, std::size_t width);

}  // namespace phaselens
