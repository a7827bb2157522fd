#pragma once

#include <string_view>

namespace phaselens::capture {

// A handle to the first library in the process whose path holds the text, or null. It loads none.
void* find_loaded_library(std::string_view part_of_path);

// The function that the code at `caller` would have reached without ours of that name. Python keeps each
// package's libraries out of the global scope, and two versions of one can share a process.
void* find_real_function(const char* name, const void* caller, std::string_view library);

}  // namespace phaselens::capture
