#pragma once

#include <string>
#include <string_view>

namespace phaselens {

// Profilers write a Python function as "train.py(12): step", "step (train.py:12)" or "train.py:12 step".

// The part of the name that is its file. Empty if it names no Python function.
std::string_view python_file_of(std::string_view name);

// The name with only the last part of its file's path, if that is long.
std::string without_long_path(std::string_view name);

// Whether it is Python outside the standard library and the packages that we know.
bool is_users_line(std::string_view name);

}  // namespace phaselens
