#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/base/image.h"

namespace phaselens {

// In pixels, with the first pixel's centre at (0, 0) as KITTI and OpenCV have it.
struct Intrinsics {
  double focal_x = 0;
  double focal_y = 0;
  double centre_x = 0;
  double centre_y = 0;
};

// Row by row; the fourth column shifts.
using Matrix3x4 = std::array<double, 12>;

struct Calibration {
  Intrinsics intrinsics;
  // From a LiDAR's point to (x * depth, y * depth, depth).
  std::optional<Matrix3x4> lidar_to_picture = {};
  std::optional<Size> picture_size = {};

  // Scaled, for a picture that is the stated one at another size.
  Intrinsics intrinsics_at(Size picture) const;
};

// Whether one is the other, scaled.
bool has_same_shape(Size a, Size b);

// The files that hold a calibration: both of KITTI's raw form for either one or their folder, else the path.
std::vector<std::string> calibration_files(const std::string& path);

// Takes KITTI's object, odometry, tracking and raw forms, OpenCV's, ROS's and Open3D's files, and a bare
// camera matrix by rows or by columns. `camera` is KITTI's 0 to 3. Throws Error, naming the file.
Calibration read_calibration(const std::string& path, int camera);

// The camera that a KITTI picture's path names, or the left colour one.
int camera_of(const std::string& picture_path);

}  // namespace phaselens
