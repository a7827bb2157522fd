#include "core/formats/calibration.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/named_numbers.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 2> kRawFiles{"calib_cam_to_cam.txt", "calib_velo_to_cam.txt"};
constexpr Matrix3x4 kIdentity{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
constexpr int kLeftColorCamera = 2;

class Entries {
 public:
  explicit Entries(const std::string& path) : path_(path) {
    for (const std::string& file : calibration_files(path)) numbers_.merge(read_named_numbers(file));
  }

  // The first of these names that is there, with any count of numbers; null if none is.
  const std::vector<double>* find(std::initializer_list<std::string> names) const {
    for (const std::string& name : names) {
      if (const auto found = numbers_.find(to_lower(name)); found != numbers_.end()) return &found->second;
    }
    return nullptr;
  }

  // Three rows may be written as four.
  const std::vector<double>* find(std::initializer_list<std::string> names, std::size_t expected) const {
    for (const std::string& name : names) {
      const std::vector<double>* numbers = find({name});
      if (numbers == nullptr) continue;
      if (numbers->size() == expected || (expected >= 9 && numbers->size() == 16)) return numbers;
      throw Error(fmt::format("{}: {} has {}, and needs {}. Check that the file is whole.", path_, name,
                              counted(std::ssize(*numbers), "number"), expected));
    }
    return nullptr;
  }

  std::optional<double> number(std::initializer_list<std::string> names) const {
    const std::vector<double>* numbers = find(names);
    return numbers != nullptr && numbers->size() == 1 ? std::optional(numbers->front()) : std::nullopt;
  }

 private:
  const std::string& path_;
  NamedNumbers numbers_;
};

Matrix3x4 to_matrix(const std::vector<double>& numbers) {
  const std::size_t columns = numbers.size() == 9 ? 3 : 4;
  Matrix3x4 matrix{};
  for (std::size_t i = 0; i < 3 * columns; ++i) matrix[i / columns * 4 + i % columns] = numbers[i];
  return matrix;
}

Matrix3x4 operator*(const Matrix3x4& second, const Matrix3x4& first) {
  Matrix3x4 both{};
  for (std::size_t i = 0; i < both.size(); ++i) {
    const std::size_t row = i / 4 * 4;
    both[i] = i % 4 == 3 ? second[i] : 0;
    for (std::size_t k = 0; k < 3; ++k) both[i] += second[row + k] * first[4 * k + i % 4];
  }
  return both;
}

std::optional<Matrix3x4> lidar_to_camera(const Entries& entries) {
  if (const auto* whole = entries.find({"Tr_velo_to_cam", "Tr_velo_cam", "Tr", "lidar_to_camera"}, 12))
    return to_matrix(*whole);
  // In a stereo calibration, R and T lead from one camera to the other.
  if (entries.find({"M2", "E", "F"}) != nullptr) return std::nullopt;
  const auto* rotation = entries.find({"R"}, 9);
  const auto* shift = entries.find({"T"}, 3);
  if (rotation == nullptr || shift == nullptr) return std::nullopt;
  Matrix3x4 matrix = to_matrix(*rotation);
  for (std::size_t row = 0; row < 3; ++row) matrix[4 * row + 3] = (*shift)[row];
  return matrix;
}

Matrix3x4 to_matrix(const Intrinsics& lens) {
  return {lens.focal_x, 0, lens.centre_x, 0, 0, lens.focal_y, lens.centre_y, 0, 0, 0, 1, 0};
}

// Which way round it is written shows in where its zeros are. Nothing for another matrix, such as a pose.
std::optional<Matrix3x4> as_camera_matrix(std::vector<double> numbers) {
  const std::size_t count = numbers.size();
  if (count == 4) numbers = {numbers[0], 0, numbers[2], 0, numbers[1], numbers[3], 0, 0, 1};
  if (count != 4 && count != 9 && count != 12 && count != 16) return std::nullopt;
  const auto is_camera = [](const Matrix3x4& m) {
    constexpr double kShortestFocalLength = 2;
    return std::min(m[0], m[5]) > kShortestFocalLength && m[4] == 0 && m[8] == 0 && m[9] == 0 && m[10] == 1;
  };
  if (is_camera(to_matrix(numbers))) return to_matrix(numbers);
  const std::size_t rows = count == 16 ? 4 : 3;
  const std::size_t columns = numbers.size() / rows;
  std::vector<double> by_rows(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) by_rows[i] = numbers[i % columns * rows + i / columns];
  return is_camera(to_matrix(by_rows)) ? std::optional(to_matrix(by_rows)) : std::nullopt;
}

std::optional<Matrix3x4> find_projection(const Entries& entries, int camera) {
  // A lone p2 is a distortion coefficient.
  const std::string own = fmt::format("P{}", camera);
  if (const auto* kitti =
          entries.number({own}) ? nullptr : entries.find({own, fmt::format("P_rect_0{}", camera)}, 12))
    return to_matrix(*kitti);
  for (const char* name : {"", "camera_matrix", "cameraMatrix", "intrinsic_matrix", "intrinsicMatrix", "K",
                           "cam_K", "mtx", "intrinsics", "intrinsic", "camera_intrinsics", "M1", "K1", "cam0",
                           "projection_matrix", "P", "array"}) {
    const std::vector<double>* numbers = entries.find({name});
    if (const auto matrix = numbers != nullptr ? as_camera_matrix(*numbers) : std::nullopt) return matrix;
  }
  const std::optional<double> focal_x = entries.number({"fx", "Camera.fx", "Camera1.fx", "fl_x"});
  const std::optional<double> focal_y = entries.number({"fy", "Camera.fy", "Camera1.fy", "fl_y"});
  const std::optional<double> centre_x = entries.number({"cx", "Camera.cx", "Camera1.cx", "ppx"});
  const std::optional<double> centre_y = entries.number({"cy", "Camera.cy", "Camera1.cy", "ppy"});
  if (!focal_x || !focal_y || !centre_x || !centre_y) return std::nullopt;
  return to_matrix(Intrinsics{*focal_x, *focal_y, *centre_x, *centre_y});
}

std::optional<Size> find_size(const Entries& entries, int camera) {
  const auto size = [](double width, double height) {
    const auto side = [](double value) { return static_cast<int>(std::clamp(value, 1.0, 8192.0)); };
    return Size{side(width), side(height)};
  };
  if (const auto* both = entries.find({fmt::format("S_rect_0{}", camera)}, 2))
    return size((*both)[0], (*both)[1]);
  if (const auto* both = entries.find({"resolution"}); both != nullptr && both->size() == 2)
    return size((*both)[0], (*both)[1]);
  const std::optional<double> width = entries.number({"image_width", "width", "Camera.width", "w"});
  const std::optional<double> height = entries.number({"image_height", "height", "Camera.height", "h"});
  return width && height ? std::optional(size(*width, *height)) : std::nullopt;
}

}  // namespace

bool has_same_shape(Size a, Size b) {
  // Either may have been rounded to whole pixels.
  const double slack = std::max(0.01, 1.0 / std::min({a.width, a.height, b.width, b.height}));
  return std::abs(1.0 * a.width * b.height / a.height / b.width - 1) <= std::min(slack, 0.03);
}

Intrinsics Calibration::intrinsics_at(Size picture) const {
  // A picture of nearly the stated size is cropped, as KITTI's are.
  if (!picture_size || !has_same_shape(*picture_size, picture) ||
      std::abs(picture.width - picture_size->width) < picture.width / 20)
    return intrinsics;
  const double across = 1.0 * picture.width / picture_size->width;
  const double down = 1.0 * picture.height / picture_size->height;
  return {intrinsics.focal_x * across, intrinsics.focal_y * down, (intrinsics.centre_x + 0.5) * across - 0.5,
          (intrinsics.centre_y + 0.5) * down - 0.5};
}

std::vector<std::string> calibration_files(const std::string& path) {
  std::error_code ignored;
  const bool is_folder = fs::is_directory(path, ignored);
  if (!is_folder && std::ranges::count(kRawFiles, fs::path(path).filename().string()) == 0) return {path};
  std::vector<std::string> files;
  for (const std::string_view name : kRawFiles) {
    const fs::path file = (is_folder ? fs::path(path) : fs::path(path).parent_path()) / name;
    if (fs::exists(file, ignored)) files.push_back(file);
  }
  return files.empty() ? std::vector{path} : files;
}

Calibration read_calibration(const std::string& path, int camera) {
  const Entries entries(path);
  const Matrix3x4 projection = find_projection(entries, camera).value_or(Matrix3x4{});
  if (projection[0] <= 0 || projection[5] <= 0) {
    throw Error(
        fmt::format("{0}: no camera matrix in it. Give KITTI's calibration, with P{1} or P_rect_0{1}; "
                    "OpenCV's, ROS's or Open3D's file; or the numbers of a 3x3 or 4x4 matrix, in pixels.",
                    path, camera));
  }
  Calibration calibration{{projection[0], projection[5], projection[2], projection[6]}};
  if (const std::optional<Matrix3x4> to_camera = lidar_to_camera(entries)) {
    // The odometry form has it folded in.
    const auto* rectify = entries.find({"R0_rect", "R_rect", "R_rect_00"}, 9);
    calibration.lidar_to_picture =
        projection * (rectify != nullptr ? to_matrix(*rectify) : kIdentity) * *to_camera;
  }
  calibration.picture_size = find_size(entries, camera);
  return calibration;
}

int camera_of(const std::string& picture_path) {
  // Either image_3/000005.png or image_03/data/0000000005.png.
  const fs::path folder = fs::path(picture_path).parent_path();
  for (const std::string name : {folder.filename(), folder.parent_path().filename()}) {
    for (int camera = 0; camera < 4; ++camera) {
      if (name == fmt::format("image_{}", camera) || name == fmt::format("image_0{}", camera)) return camera;
    }
  }
  return kLeftColorCamera;
}

}  // namespace phaselens
