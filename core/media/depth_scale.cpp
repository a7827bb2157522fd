#include "core/media/depth_scale.h"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <cmath>

#include "core/base/depth_range.h"
#include "core/media/frame_names.h"

namespace phaselens {
namespace {

double share_covered(const DepthMap& map, const DepthRange& range) {
  return static_cast<double>(range.pixels) / static_cast<double>(map.metres.size().area());
}

// Of the pixels that have a depth; 0 if none has.
float quantile(const DepthMap& map, double share) {
  std::vector<float> values = map.metres.pixels();
  std::erase(values, 0);
  if (values.empty()) return 0;
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace

bool has_rotated_bits(const Image<float>& stored, double scale) {
  constexpr std::size_t kFewestLevels = 24;
  std::bitset<4096> odd_multiples;
  std::size_t present = 0;
  std::size_t multiples = 0;
  for (const float value : stored.pixels()) {
    const auto units = static_cast<std::size_t>(std::clamp(value * scale + 0.5, 0.0, 65535.0));
    present += units > 0;
    multiples += units > 0 && units % 8 == 0;
    if (units % 16 == 8) odd_multiples.set(units / 16);
  }
  return 10 * multiples > 7 * present && odd_multiples.count() >= kFewestLevels;
}

bool has_holes(const DepthMap& stored) {
  const DepthRange range = measure_range(stored.metres);
  // A picture that reaches black has the values just above it too.
  const bool is_clear_of_zero =
      range.nearest >= (stored.is_integer ? 100 : 0.1F) && range.farthest > 1.5F * range.nearest;
  return range.pixels > 0 && share_covered(stored, range) < 0.995 && is_clear_of_zero &&
         (stored.is_integer || range.farthest > 1);
}

double guess_scale(const std::string& path, const DepthMap& stored) {
  constexpr double kMillimetres = 1000;
  constexpr double kTumScale = 5000;
  const float median = quantile(stored, 0.5);
  if (!stored.is_integer) return median > 300 ? kMillimetres : 0;
  const auto [width, height] = stored.metres.size();
  const double covered = share_covered(stored, measure_range(stored.metres));
  if (covered < 0.1 || 2 * width > 5 * height) return kUsualIntegerScale;
  if (has_rotated_bits(stored.metres)) return kRotatedBitsScale;
  // As millimetres, these would be beyond a depth camera's reach.
  const bool is_far = quantile(stored, 0.9) > 10'000 || quantile(stored, 0.01) > 4'500;
  return is_far || (frame_time(path) && median > 3000) ? kTumScale : kMillimetres;
}

std::string doubt_scale(const std::string& path, const DepthMap& map, bool is_scale_given) {
  const DepthRange range = measure_range(map.metres);
  if (range.pixels == 0) return {};
  const std::string facts = fmt::format("{}: at {} units to the metre it spans {:.4g} to {:.4g} m", path,
                                        map.scale, range.nearest, range.farthest);
  constexpr std::string_view kAdvice =
      "Check Units per m (--depth-scale): 256 for KITTI, 1000 for millimetres, 5000 for TUM.";
  if (map.is_integer && map.scale != kRotatedBitsScale && has_rotated_bits(map.metres, map.scale)) {
    return fmt::format(
        "{}, but nearly every value is a multiple of 8. If it is from SUN RGB-D, which rotates its "
        "bits, give 8000 as Units per m (--depth-scale).",
        facts);
  }
  if (range.nearest > 10 || range.farthest > 1000 || range.farthest < 0.1F)
    return fmt::format("{}, which is implausible. {}", facts, kAdvice);
  // Millimetres read as KITTI's units still look like a street, but a LiDAR covers far less of the picture.
  const double covered = share_covered(map, range);
  if (!is_scale_given && map.is_integer && covered > 0.4 && covered < 1 && range.nearest > 1.5F)
    return fmt::format("{}, which is far for what looks like a depth camera. {}", facts, kAdvice);
  return {};
}

}  // namespace phaselens
