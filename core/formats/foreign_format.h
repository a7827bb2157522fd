#pragma once

#include <string>
#include <string_view>

namespace phaselens {

// The first bytes of a file, or fewer where it is shorter or cannot be read.
std::string read_file_start(const std::string& path, std::size_t most);

// If the file is of a well-known kind that PhaseLens does not read, throws Error, naming the kind and then
// giving the advice. Call it before calling a file damaged.
void refuse_if_foreign(const std::string& path, std::string_view advice);

}  // namespace phaselens
