#include "core/formats/scan_projection.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <span>

#include "core/base/error.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

// Nearer points are on the car itself, or a scanner's zeros for no echo.
constexpr double kNearestDepth = 0.1;
constexpr double kFarthestDepth = 1e6;

// A camera's points all lie ahead of it along z, which is a LiDAR's height.
bool is_on_camera_axes(const std::vector<ScanPoint>& points) {
  std::size_t ahead = 0;
  std::size_t elsewhere = 0;
  for (const auto& [x, y, z] : points) {
    if (std::isfinite(x + y + z) && (x != 0 || y != 0 || z != 0)) ++(2 * z > std::abs(x) ? ahead : elsewhere);
  }
  return ahead > 19 * elsewhere;
}

// A LiDAR has x ahead, y to the left and z up.
Matrix3x4 looking_ahead(const Intrinsics& lens, bool is_camera) {
  const auto [focal_x, focal_y, centre_x, centre_y] = lens;
  if (is_camera) return {focal_x, 0, centre_x, 0, 0, focal_y, centre_y, 0, 0, 0, 1, 0};
  return {centre_x, -focal_x, 0, 0, centre_y, 0, -focal_y, 0, 1, 0, 0, 0};
}

Image<float> project(const std::vector<ScanPoint>& points, const Matrix3x4& to_picture, Size picture) {
  Image<float> metres(picture);
  for (const ScanPoint& point : points) {
    const auto along = [&](int row) {
      const double* weights = &to_picture[4 * row];
      return weights[0] * point[0] + weights[1] * point[1] + weights[2] * point[2] + weights[3];
    };
    const double depth = along(2);
    if (!std::isfinite(depth) || depth < kNearestDepth || depth > kFarthestDepth) continue;
    const double x = std::rint(along(0) / depth);
    const double y = std::rint(along(1) / depth);
    if (std::isnan(x + y) || x < 0 || y < 0 || x >= picture.width || y >= picture.height) continue;
    float& pixel = metres.view().at(static_cast<int>(x), static_cast<int>(y));
    if (pixel == 0 || depth < pixel) pixel = static_cast<float>(depth);
  }
  return metres;
}

// Each pattern is relative to the scan's folder, with {} for its name.
std::string first_existing(const std::string& scan, std::initializer_list<std::string_view> patterns) {
  for (const std::string_view pattern : patterns) {
    const fs::path place =
        fs::path(scan).parent_path() / fmt::format(fmt::runtime(pattern), fs::path(scan).stem().string());
    if (std::error_code ignored; fs::is_regular_file(place, ignored)) return place;
  }
  return {};
}

}  // namespace

Image<float> project_scan(const std::string& path, const std::string& calibration_path, int camera,
                          Size picture) {
  const std::vector<ScanPoint> points = read_scan(path);
  if (calibration_path.empty()) {
    throw Error(
        path +
        ": a scan needs its calibration, and none lies beside it. Choose one as Calibration (--calib).");
  }
  const Calibration calibration = read_calibration(calibration_path, camera);
  if (calibration.lidar_to_picture) return project(points, *calibration.lidar_to_picture, picture);
  if (is_on_camera_axes(points))
    return project(points, looking_ahead(calibration.intrinsics_at(picture), true), picture);
  throw Error(
      fmt::format("{}: it does not say where the LiDAR is, which {} needs. Give a file with Tr_velo_to_cam, "
                  "or put calib_velo_to_cam.txt beside calib_cam_to_cam.txt.",
                  calibration_path, path));
}

Image<float> view_scan(const std::string& path, const std::string& calibration_path,
                       std::optional<Size> fitted_to) {
  constexpr Calibration kUsual{{480, 480, 479.5, 269.5}};
  const std::vector<ScanPoint> points = read_scan(path);
  const Calibration calibration =
      calibration_path.empty() ? kUsual : read_calibration(calibration_path, camera_of(""));
  const Intrinsics& lens = calibration.intrinsics;
  const auto side = [](double centre) { return static_cast<int>(std::clamp(2 * centre + 1, 16.0, 8192.0)); };
  const Size own = calibration.picture_size.value_or(Size{side(lens.centre_x), side(lens.centre_y)});
  const Size size = fitted_to.value_or(own);
  Matrix3x4 to_picture =
      calibration.lidar_to_picture.value_or(looking_ahead(lens, is_on_camera_axes(points)));
  const double zoom = std::min(1.0 * size.width / own.width, 1.0 * size.height / own.height);
  for (double& weight : std::span(to_picture).first(8)) weight *= zoom;
  return project(points, to_picture, size);
}

std::string find_calibration_for(const std::string& scan) {
  return first_existing(scan, {"{}_calib.txt", "{}.txt", "../calib/{}.txt", "calib.txt", "../calib.txt",
                               "calib_cam_to_cam.txt", "../../../calib_cam_to_cam.txt"});
}

std::string find_picture_for(const std::string& scan) {
  return first_existing(scan, {"{}.png", "{}.jpg", "../image_2/{}.png", "../../image_02/data/{}.png"});
}

}  // namespace phaselens
