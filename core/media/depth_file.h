#pragma once

#include <string>

#include "core/base/image.h"

namespace phaselens {

// What 16-bit depth is taken to be in, and written in, unless another scale is given: KITTI's.
inline constexpr double kUsualIntegerScale = 256;

struct DepthMap {
  Image<float> metres;  // 0 where missing
  double scale = 1;     // stored units to the metre
  bool is_integer = false;
};

// Reads 16-bit PNG and PGM, PFM, TIFF, EXR and .npy. A scale of 0 is 256 for whole numbers and 1 for floats.
// `item` picks one of a .npy or TIFF stack. Throws Error, naming the file and the cause.
DepthMap read_depth_file(const std::string& path, double scale, int item = 0);

// More than 1 only for a .npy or TIFF stack.
int count_depth_maps(const std::string& path);

// A sentence on why the scale looks wrong, naming the file; empty if the range is plausible.
std::string doubt_scale(const std::string& path, const DepthMap& map, bool is_scale_given);

}  // namespace phaselens
