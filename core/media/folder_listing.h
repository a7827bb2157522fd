#pragma once

#include <span>
#include <string>
#include <vector>

// A folder's files by kind, as paths in natural order. Each throws Error if the folder cannot be read.

namespace phaselens {

// Those with these lower-case endings.
std::vector<std::string> list_folder(const std::string& path, std::span<const std::string_view> endings);

// Its images, less the depth maps that lie beside pictures.
std::vector<std::string> list_pictures(const std::string& path);

// Those with a depth file's or a scan's ending.
std::vector<std::string> list_with_depth_endings(const std::string& path);

// The same, or none if they are all plain pictures.
std::vector<std::string> list_depth_files(const std::string& path);

// The depth files that are not among its pictures.
std::vector<std::string> list_depth_beside_pictures(const std::string& path);

std::vector<std::string> list_calibrations(const std::string& path);

// Whether it ends as an image, a depth file or a scan does.
bool has_still_ending(const std::string& path);
bool has_depth_ending(const std::string& path);

// By its ending, and for an image by its header.
bool may_be_depth(const std::string& path);

}  // namespace phaselens
