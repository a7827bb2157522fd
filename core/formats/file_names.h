#pragma once

#include <cstdint>
#include <string>

namespace phaselens {

// As the name of an output.
inline constexpr std::string_view kStandardOutput = "-";

// In lower case and with its dot; empty if there is none.
std::string file_ending(const std::string& path);

// The ending that picks an output's format. Standard output has none, and gets `usual`.
std::string output_ending(const std::string& path, std::string_view usual);

enum class FileFormat : std::uint8_t { csv, json, html, npy, recording, folder };

// For an output that has only one format. Throws Error if its ending promises another; any other name will
// do.
void require_ending_suits(const std::string& path, FileFormat format);

// "000042.png": a frame's name in a folder of results.
std::string frame_file_name(int frame);

}  // namespace phaselens
