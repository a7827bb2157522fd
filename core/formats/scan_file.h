#pragma once

#include <array>
#include <string>
#include <vector>

namespace phaselens {

// x, y and z in metres, on the scanner's own axes.
using ScanPoint = std::array<float, 3>;

inline constexpr std::size_t kMostScanPoints = 50'000'000;

// By its ending: .bin, .pcd or .ply.
bool is_scan_file(const std::string& path);

// Reads PCD, PLY, or bare floats with 3 to 7 columns, such as KITTI's four and nuScenes's five. Throws Error,
// naming the file.
std::vector<ScanPoint> read_scan(const std::string& path);

}  // namespace phaselens
