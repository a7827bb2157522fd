#include "core/media/color_maps.h"

#include <array>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <span>

#include "core/media/opencv.h"

namespace phaselens {
namespace {

using Colors = std::vector<Rgb>;

// OpenCV has no map that is dark in the middle, and none for classes.
constexpr std::array<Rgb, 5> kDiverging{
    {{150, 220, 255}, {40, 110, 200}, {20, 20, 24}, {200, 70, 30}, {255, 205, 110}}};
constexpr std::array<Rgb, 10> kLabels{{{86, 180, 233},
                                       {230, 159, 0},
                                       {0, 158, 115},
                                       {204, 121, 167},
                                       {240, 228, 66},
                                       {0, 114, 178},
                                       {213, 94, 0},
                                       {150, 110, 230},
                                       {160, 220, 120},
                                       {200, 200, 200}}};

template <class Pixel>
cv::Mat as_row(Pixel* pixels, std::size_t count) {
  return as_mat<Pixel>(
      {pixels, static_cast<int>(count), 1, static_cast<std::ptrdiff_t>(count * sizeof(Pixel))});
}

// From the first stop to the last. With an odd number of steps between two, every stop is one of the colours.
Colors interpolate(std::span<const Rgb> stops, int steps) {
  Colors colors(stops.size() * steps);
  const cv::Mat row = as_row(colors.data(), colors.size());
  cv::resize(as_row(stops.data(), stops.size()), row, row.size(), 0, 0, cv::INTER_LINEAR_EXACT);
  return {colors.begin() + steps / 2, colors.end() - steps / 2};
}

// Finer than OpenCV's 256 levels, which show as bands on a smooth floor.
Colors opencv_map(cv::ColormapTypes map, bool is_reversed) {
  std::array<std::uint8_t, 256> levels{};
  std::iota(levels.begin(), levels.end(), 0);
  if (is_reversed) std::ranges::reverse(levels);
  cv::Mat bgr;
  cv::applyColorMap(as_row(levels.data(), levels.size()), bgr, map);
  Colors stops(levels.size());
  cv::cvtColor(bgr, as_row(stops.data(), stops.size()), cv::COLOR_BGR2RGB);
  return interpolate(stops, 5);
}

}  // namespace

Rgb map_color(ColorMap map, float position) {
  // In ColorMap's order.
  static const std::array kMaps{opencv_map(cv::COLORMAP_INFERNO, false), opencv_map(cv::COLORMAP_TURBO, true),
                                interpolate(kDiverging, 127)};
  const Colors& colors = kMaps[static_cast<std::size_t>(map)];
  if (!(position > 0)) return colors.front();
  if (position >= 1) return colors.back();
  return colors[cvRound(position * static_cast<float>(colors.size() - 1))];
}

Rgb label_color(int label) {
  // Each further round of the palette is darker.
  const std::size_t fifths = 5 - label / kLabels.size() % 4;
  const auto dim = [&](std::size_t level) { return static_cast<std::uint8_t>(level * fifths / 5); };
  const Rgb color = kLabels[label % kLabels.size()];
  return {dim(color.r), dim(color.g), dim(color.b)};
}

}  // namespace phaselens
