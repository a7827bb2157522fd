#pragma once

#include <string>

namespace phaselens {

// Throws Error, naming the file, unless it is an ordinary file that can be read and is not empty.
void require_readable_file(const std::string& path);

// The bytes of a file or pipe, up to 1 GiB.
std::string read_whole_file(const std::string& path);

// A text file or pipe as UTF-8. Takes UTF-8 and UTF-16, with or without a byte-order mark, and Windows-1252.
std::string read_text_file(const std::string& path);

}  // namespace phaselens
