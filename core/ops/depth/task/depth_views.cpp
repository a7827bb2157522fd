#include "core/ops/depth/task/depth_views.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/media/rgb_converter.h"
#include "core/ops/depth/compute/depth_plan.h"

namespace phaselens {
namespace {

// Dims the picture where there is nothing to show, so that what there is stands out.
constexpr Rgba kVeil{0, 0, 0, 110};
constexpr float kLeastCloudConfidence = 0.55F;
constexpr double kMostCloudPoints = 500'000;

int to_alpha(double opacity) { return static_cast<int>(std::lround(255 * opacity)); }

template <class ColorAt>
auto paint(Size size, const ColorAt& color_at) {
  Image<decltype(color_at(0, 0))> overlay(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) overlay.view().at(x, y) = color_at(x, y);
  }
  return overlay;
}

// A dot for each pixel that has a depth, as large as their spacing allows.
template <class Pixel, class ColorAt>
Image<Pixel> paint_dots(const Image<float>& metres, Pixel background, const ColorAt& color_at) {
  const Size size = metres.size();
  const auto spacing = static_cast<float>(measure_spacing(metres));
  const float radius = std::min({spacing / 3, 1 + spacing / 10, std::max(size.width, size.height) / 150.0F});
  const auto reach = static_cast<int>(radius);
  Image<Pixel> overlay = paint(size, [&](int, int) { return background; });
  for (int pixel = 0; pixel < size.width * size.height; ++pixel) {
    if (metres.pixels()[pixel] == 0) continue;
    const int x = pixel % size.width;
    const int y = pixel / size.width;
    const Pixel color = color_at(x, y);
    for (int v = std::max(y - reach, 0); v <= std::min(y + reach, size.height - 1); ++v) {
      for (int u = std::max(x - reach, 0); u <= std::min(x + reach, size.width - 1); ++u) {
        if ((u - x) * (u - x) + (v - y) * (v - y) <= radius * radius) overlay.view().at(u, v) = color;
      }
    }
  }
  return overlay;
}

float percent_error(ImageView<const float> metres, const Image<float>& truth, int x, int y) {
  return 100 * (metres.at(x, y) / truth.view().at(x, y) - 1);
}

}  // namespace

DepthPalette::DepthPalette(const Image<float>& metres) {
  // An end may be clipped by this much of an octave, to save a whole one.
  constexpr float kSlack = 0.3F;
  std::vector<float> depths = metres.pixels();
  std::erase(depths, 0.0F);
  const auto octave_at = [&](std::size_t rank) {
    std::ranges::nth_element(depths, depths.begin() + static_cast<std::ptrdiff_t>(rank));
    return std::log2(depths[rank]);
  };
  const std::size_t outliers = depths.size() / 200;
  first_octave_ = std::floor(octave_at(outliers) + kSlack);
  octaves_ = std::max(
      1, static_cast<int>(std::ceil(octave_at(depths.size() - 1 - outliers) - kSlack - first_octave_)));
}

Rgb DepthPalette::color(float metres) const {
  return map_color(ColorMap::spectrum, (std::log2(metres) - first_octave_) / static_cast<float>(octaves_));
}

ColorBar DepthPalette::bar() const {
  ColorBar bar{"Depth, m", ColorMap::spectrum, {}};
  const int steps = octaves_ <= 2 ? 2 * octaves_ : std::min(octaves_, 7);
  for (int step = 0; step <= steps; ++step) {
    const double metres = std::exp2(first_octave_ + static_cast<double>(octaves_ * step) / steps);
    bar.ticks.push_back(metres < 100 ? fmt::format("{:.3g}", metres) : fmt::format("{:.0f}", metres));
  }
  return bar;
}

void show_samples(const Image<float>& sparse, const DepthPalette& palette, FrameResult& result) {
  result.overlay = paint_dots(
      sparse, kVeil, [&](int x, int y) { return with_alpha(palette.color(sparse.view().at(x, y)), 255); });
  result.color_bar = palette.bar();
}

void show_depth(ImageView<const float> metres, const DepthPalette& palette, double opacity,
                FrameResult& result) {
  const int alpha = to_alpha(opacity);
  result.overlay =
      paint(metres.size(), [&](int x, int y) { return with_alpha(palette.color(metres.at(x, y)), alpha); });
  result.color_bar = palette.bar();
}

void show_confidence(ImageView<const float> confidence, double opacity, FrameResult& result) {
  const int alpha = to_alpha(opacity);
  result.overlay = paint(confidence.size(), [&](int x, int y) {
    return with_alpha(map_color(ColorMap::heat, confidence.at(x, y)), alpha);
  });
  result.color_bar = {"Confidence", ColorMap::heat, {"0", "0.25", "0.5", "0.75", "1"}};
}

void show_error(ImageView<const float> metres, const Image<float>& truth, double range, double opacity,
                FrameResult& result) {
  const int alpha = to_alpha(opacity);
  // The picture is dimmed as much between the dots as under them, or it would outshine small errors.
  result.overlay = paint_dots(truth, with_alpha({}, alpha), [&](int x, int y) {
    const float share = percent_error(metres, truth, x, y) / static_cast<float>(range);
    return with_alpha(map_color(ColorMap::diverging, 0.5F + 0.5F * share), alpha);
  });
  const auto tick = [&](const char* sign, double share) {
    return fmt::format("{}{:.4g}", sign, share * range);
  };
  result.color_bar = {"Error, % of true depth",
                      ColorMap::diverging,
                      {tick("−", 1), tick("−", 0.5), "0", tick("+", 0.5), tick("+", 1)}};
}

void read_out_error(ImageView<const float> metres, const Image<float>& truth, FrameResult& result) {
  result.readout = paint_dots(truth, NAN, [&](int x, int y) {
    return metres.at(x, y) > 0 ? percent_error(metres, truth, x, y) : NAN;
  });
  result.readout_unit = "% error";
  result.point_column.clear();
}

std::vector<PlyPoint> unproject(const DenseDepth& dense, const Frame& frame, const Intrinsics& camera) {
  RgbConverter converter;
  const ImageView<const Rgb> colors = converter.to_rgb(frame);
  std::vector<PlyPoint> points;
  points.reserve(frame.size().area());
  for (int y = 0; y < colors.height; ++y) {
    for (int x = 0; x < colors.width; ++x) {
      const float depth = dense.metres.at(x, y);
      points.push_back({static_cast<float>((x - camera.centre_x) / camera.focal_x * depth),
                        static_cast<float>((y - camera.centre_y) / camera.focal_y * depth), depth,
                        colors.at(x, y), dense.confidence.at(x, y)});
    }
  }
  return points;
}

void show_cloud(std::span<const PlyPoint> points, Size picture, FrameResult& result) {
  const auto step =
      static_cast<int>(std::ceil(std::sqrt(static_cast<double>(points.size()) / kMostCloudPoints)));
  for (int y = 0; y < picture.height; y += step) {
    for (int x = 0; x < picture.width; x += step) {
      const PlyPoint& point = points[y * picture.width + x];
      if (point.confidence >= kLeastCloudConfidence)
        result.cloud.push_back({point.x, point.y, point.z, point.color});
    }
  }
}

}  // namespace phaselens
