#include "core/media/depth_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include "core/base/depth_range.h"
#include "core/base/error.h"
#include "core/formats/input_file.h"
#include "core/formats/npy.h"
#include "core/media/orientation.h"
#include "core/media/stored_depth.h"

namespace phaselens {
namespace {

using namespace std::string_view_literals;

// Renderers mark the sky with 1e10 or more.
constexpr float kNearestDepth = 1e-6F;
constexpr float kFarthestDepth = 1e9F;
constexpr std::size_t kLargestFile = std::size_t{1} << 30;

std::string read_start(const std::string& path, std::size_t most) {
  std::string bytes(std::min<std::size_t>(most, std::filesystem::file_size(path)), '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) refuse_as_damaged(path);
  return bytes;
}

// As [items, height, width].
Shape stack_shape(const std::string& path, const Shape& stored) {
  Shape shape = stored;
  if (shape.size() == 4 && shape[1] == 1)
    shape.erase(shape.begin() + 1);
  else if (shape.size() > 2 && shape.back() == 1)
    shape.pop_back();
  else if (shape.size() == 3 && (shape.back() == 3 || shape.back() == 4))
    refuse_as_colored(path);
  if (shape.size() == 2) shape.insert(shape.begin(), 1);
  if (shape.size() != 3 || shape[0] > kLargestFile) {
    throw Error(
        fmt::format("{}: its shape {} is not depth. Save it as [H, W], or [N, H, W] for several frames.",
                    path, describe_shape(stored)));
  }
  return shape;
}

StoredDepth read_npy(const std::string& path, std::string_view header, int item) {
  const NpyFile file(path);
  const Shape shape = stack_shape(path, file.shape());
  // The type is a byte order, a letter and a number of bytes: '<f4'.
  const std::size_t order = header.find_first_of("<>|=", header.find("descr"));
  if (order >= header.size() - 2) refuse_as_damaged(path);
  if (header[order + 2] == '1') refuse_as_8_bit(path);
  Image<float> values(checked_depth_size(path, static_cast<double>(shape[2]), static_cast<double>(shape[1])));
  if (static_cast<std::size_t>(item) >= shape[0]) refuse_as_damaged(path);
  file.read(item * values.size().area(), {values.view().data, values.size().area()});
  return {std::move(values), header[order + 1] != 'f'};
}

// A PNG or TIFF is turned as its picture would be.
StoredDepth make_upright(StoredDepth stored) {
  if (stored.orientation.is_upright()) return stored;
  Image<float> upright(stored.orientation.apply(stored.values.size()));
  reorient<float>(stored.values.view(), stored.orientation, upright.view());
  return {std::move(upright), stored.is_integer};
}

bool is_tiff(std::string_view start) {
  return std::ranges::any_of(std::array{"II*"sv, "II+"sv, "MM\0*"sv, "MM\0+"sv},
                             [&](std::string_view mark) { return start.starts_with(mark); });
}

StoredDepth read_stored(const std::string& path, int item) {
  require_readable_file(path);
  const std::string start = read_start(path, 256);
  const auto is = [&](std::initializer_list<std::string_view> marks) {
    return std::ranges::any_of(marks, [&](std::string_view mark) { return start.starts_with(mark); });
  };
  if (is({"\x93NUMPY"})) return read_npy(path, start, item);
  if (is({"\x89PNG"})) return decode_depth_png(path, read_start(path, kLargestFile));
  if (is_tiff(start)) return read_depth_tiff(path, item);
  if (is({"v/1\x01"})) return read_depth_exr(path);
  if (is({"P2", "P5", "P6", "Pf", "PF"})) return decode_depth_pnm(path, read_start(path, kLargestFile));

  if (is({"\xFF\xD8", "BM", "GIF8"}) || start.find("WEBP") == 8) refuse_as_8_bit(path);
  throw Error(path + ": not a depth file. Use 16-bit PNG or PGM, PFM, TIFF, EXR, .npy or a Velodyne .bin.");
}

}  // namespace

DepthMap read_depth_file(const std::string& path, double scale, int item) {
  StoredDepth stored = make_upright(read_stored(path, item));
  if (scale == 0) scale = stored.is_integer ? kUsualIntegerScale : 1;
  float* values = stored.values.view().data;
  std::transform(values, values + stored.values.size().area(), values,
                 [units = static_cast<float>(scale)](float value) {
                   const float metres = value / units;
                   return metres > kNearestDepth && metres < kFarthestDepth ? metres : 0;
                 });
  return {std::move(stored.values), scale, stored.is_integer};
}

int count_depth_maps(const std::string& path) {
  require_readable_file(path);
  if (is_tiff(read_start(path, 4))) return count_depth_tiff_maps(path);
  return is_npy_file(path) ? static_cast<int>(stack_shape(path, NpyFile(path).shape())[0]) : 1;
}

std::string doubt_scale(const std::string& path, const DepthMap& map, bool is_scale_given) {
  const DepthRange range = measure_range(map.metres);
  if (range.pixels == 0) return {};
  const std::string facts = fmt::format("{}: at {} units to the metre it spans {:.4g} to {:.4g} m", path,
                                        map.scale, range.nearest, range.farthest);
  constexpr std::string_view kAdvice =
      "Check --depth-scale: 256 for KITTI, 1000 for millimetres, 5000 for TUM.";
  if (range.nearest > 10 || range.farthest > 1000 || range.farthest < 0.1F)
    return fmt::format("{}, which is implausible. {}", facts, kAdvice);
  // Millimetres read as KITTI's units still look like a street, but a LiDAR covers far less of the picture.
  const double covered = static_cast<double>(range.pixels) / static_cast<double>(map.metres.size().area());
  if (!is_scale_given && map.is_integer && covered > 0.4 && covered < 1 && range.nearest > 1.5F)
    return fmt::format("{}, which is far for what looks like a depth camera. {}", facts, kAdvice);
  return {};
}

}  // namespace phaselens
