#pragma once

#include "core/media/depth_file.h"

// A depth file does not say its unit. This is what its values suggest.

namespace phaselens {

// SUN RGB-D rotates its millimetres left by three bits.
inline constexpr double kRotatedBitsScale = 8000;

// Whether nearly all of these stored whole numbers are multiples of 8, and not by chance.
bool has_rotated_bits(const Image<float>& stored, double scale = 1);

// For a map read at a scale of 1: whether it has the missing pixels that a sensor leaves, and a picture has
// not.
bool has_holes(const DepthMap& stored);

// For a map read at a scale of 1: KITTI's, TUM's, SUN RGB-D's or millimetres. 0 for floats that are metres.
double guess_scale(const std::string& path, const DepthMap& stored);

// A sentence on why the scale looks wrong, naming the file; empty if the range is plausible.
std::string doubt_scale(const std::string& path, const DepthMap& map, bool is_scale_given);

}  // namespace phaselens
