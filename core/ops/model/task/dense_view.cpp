#include "core/ops/model/task/dense_view.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "core/ops/model/task/classifier.h"
#include "core/ops/model/task/feature_map.h"

namespace phaselens {
namespace {

// Class 0 is usually the background, and is left clear.
constexpr Rgb kBackground{128, 128, 128};
constexpr Rgb kMarker{0, 200, 255};
constexpr int kMostCounted = 1 << 16;

void show_labels(const Image<int>& labels, const ModelFile& model, int alpha, FrameResult& result) {
  result.overlay = Image<Rgba>(labels.size());
  result.readout = Image<float>(labels.size());
  std::ranges::copy(labels.pixels(), result.readout.view().data);
  std::vector<int> counts(std::min(std::ranges::max(labels.pixels()) + 1, kMostCounted));
  Rgba* pixel = result.overlay.view().data;
  for (const int label : labels.pixels()) {
    *pixel++ = label > 0 ? with_alpha(label_color(label - 1), alpha) : Rgba();
    if (label < kMostCounted) ++counts[label];
  }
  const std::vector<float> areas(counts.begin(), counts.end());
  result.ranking_title = "Share of the picture";
  for (const auto [label, area] : top_five(areas)) {
    if (area > 0) {
      result.ranking.push_back({model.label(label), area / static_cast<float>(labels.size().area()),
                                label > 0 ? label_color(label - 1) : kBackground});
    }
  }
}

void show_heat(Image<float> values, const std::string& title, int alpha, FrameResult& result) {
  float lowest = std::numeric_limits<float>::max();
  float highest = -lowest;
  for (const float value : values.pixels()) {
    if (!std::isfinite(value)) continue;
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  if (lowest > highest) lowest = highest = 0;
  const float gain = highest > lowest ? 1 / (highest - lowest) : 0;
  result.overlay = Image<Rgba>(values.size());
  std::ranges::transform(values.pixels(), result.overlay.view().data, [&](float value) {
    return std::isnan(value) ? Rgba() : with_alpha(map_color(ColorMap::heat, (value - lowest) * gain), alpha);
  });
  result.color_bar = {title, ColorMap::heat, {}};
  for (const float tick : {lowest, (lowest + highest) / 2, highest})
    result.color_bar->ticks.push_back(fmt::format("{:.3g}", tick));
  result.readout = std::move(values);
}

void show_components(const DenseMap& map, int alpha, FrameResult& result) {
  const Image<Rgb> colors = principal_components(map);
  result.overlay = Image<Rgba>(map.size());
  std::ranges::transform(colors.pixels(), result.overlay.view().data,
                         [&](Rgb color) { return with_alpha(color, alpha); });
  result.output = map.own_values();
}

void show_similarity(const DenseMap& map, const DenseViewParams& params, int alpha, FrameResult& result) {
  constexpr int kMarkerRadius = 4;
  const auto [width, height] = map.size();
  const auto [x, y, frame] =
      params.point.value_or(ClickedPoint{static_cast<float>(width) / 2, static_cast<float>(height) / 2});
  show_heat(
      cosine_similarity(map, frame ? params.clicked_feature : feature_at(map, x, y)),
      fmt::format("Cosine to ({:.0f}, {:.0f}){}", x, y, frame ? fmt::format(" of frame {}", *frame) : ""),
      alpha, result);
  if (frame.value_or(result.frame) != result.frame) return;
  const auto column = static_cast<int>(std::lround(x));
  const auto row = static_cast<int>(std::lround(y));
  result.boxes.push_back(
      {column - kMarkerRadius, row - kMarkerRadius, column + kMarkerRadius, row + kMarkerRadius, kMarker});
}

}  // namespace

FrameResult show_dense(int frame, const DenseMap& map, const ModelFile& model,
                       const DenseViewParams& params) {
  FrameResult result{frame};
  using Kind = DenseViewParams::Kind;
  const Kind view = params.kind;
  const auto alpha = static_cast<int>(std::lround(255 * params.opacity));
  if (view == Kind::components) {
    show_components(map, alpha, result);
    return result;
  }
  if (view == Kind::similarity) {
    show_similarity(map, params, alpha, result);
  } else if (view == Kind::labels || (view == Kind::automatic && map.is_segmentation())) {
    show_labels(map.labels(), model, alpha, result);
  } else if (view == Kind::channel) {
    const int channel = std::min(params.channel, map.channels() - 1);
    show_heat(map.heat(channel), fmt::format("Channel {} of 0 to {}", channel, map.channels() - 1), alpha,
              result);
  } else {
    show_heat(map.heat(std::nullopt),
              map.channels() == 1 ? model.name() : fmt::format("Length of {} channels", map.channels()),
              alpha, result);
  }
  result.output = result.readout.pixels();
  return result;
}

}  // namespace phaselens
