#include "core/ops/model/task/feature_map.h"

#include <algorithm>
#include <cmath>

#include "core/media/opencv.h"

namespace phaselens {
namespace {

// A row for each channel. What is not finite counts as 0.
cv::Mat1f as_matrix(const DenseMap& map) {
  cv::Mat1f features(map.channels(), static_cast<int>(map.own_size().area()));
  std::ranges::transform(map.own_values(), features[0],
                         [](float value) { return std::isfinite(value) ? value : 0; });
  return features;
}

// Decomposing the whole covariance of 2048 channels takes minutes. A few power iterations find a small space
// that holds the leading components (Halko, Martinsson and Tropp, 2011).
cv::Mat1f reduce_channels(cv::Mat1f features) {
  constexpr int kKept = 16;
  constexpr int kIterations = 5;
  if (std::min(features.rows, features.cols) <= kKept) return features;
  for (int channel = 0; channel < features.rows; ++channel)
    features.row(channel) -= cv::mean(features.row(channel));
  cv::Mat basis(kKept, features.rows, CV_32F);
  cv::RNG().fill(basis, cv::RNG::NORMAL, 0, 1);
  for (int i = 0; i < kIterations; ++i) basis = cv::SVD((basis * features) * features.t()).vt;
  return cv::Mat(basis * features);
}

// A row for each component.
cv::Mat1f component_scores(const DenseMap& map) {
  const auto lock = lock_opencv();
  const cv::Mat1f features = reduce_channels(as_matrix(map));
  cv::Mat1f scores = cv::PCA(features, cv::noArray(), cv::PCA::DATA_AS_COL, 3).project(features);
  for (int component = 0; component < scores.rows; ++component) {
    cv::Mat1f row = scores.row(component);
    // A component's sign is arbitrary. With its longer tail upwards, it seldom flips from frame to frame.
    if (row.dot(row.mul(row)) < 0) row *= -1;
  }
  return scores;
}

std::pair<float, float> usual_range(std::vector<float> values) {
  std::ranges::sort(values);
  const std::size_t outliers = values.size() / 100;
  return {values[outliers], values[values.size() - 1 - outliers]};
}

}  // namespace

Image<Rgb> principal_components(const DenseMap& map) {
  // A component this much smaller than the first is only rounding.
  constexpr float kNegligible = 1e-4F;
  constexpr std::array kChannels{&Rgb::r, &Rgb::g, &Rgb::b};
  const cv::Mat1f scores = component_scores(map);
  Image<Rgb> colors(map.size());
  std::vector<float> large(map.size().area());
  float widest = 0;
  for (int component = 0; component < scores.rows; ++component) {
    const std::vector<float> values(scores[component], scores[component] + scores.cols);
    const auto [low, high] = usual_range(values);
    widest = std::max(widest, high - low);
    if (!(high - low > kNegligible * widest)) continue;
    map.enlarge(values, large.data());
    for (std::size_t i = 0; i < large.size(); ++i)
      colors.view().data[i].*kChannels[component] =
          cv::saturate_cast<std::uint8_t>(255 * (large[i] - low) / (high - low));
  }
  return colors;
}

std::vector<float> feature_at(const DenseMap& map, float x, float y) {
  const Size cells = map.own_size();
  const auto cell = [](float place, int count, int side) {
    return static_cast<std::size_t>(std::min(1.0 * place * count / side, count - 1.0));
  };
  const std::size_t at =
      cell(y, cells.height, map.size().height) * cells.width + cell(x, cells.width, map.size().width);
  std::vector<float> feature(map.channels());
  for (std::size_t channel = 0; channel < feature.size(); ++channel)
    feature[channel] = map.own_values()[channel * cells.area() + at];
  return feature;
}

Image<float> cosine_similarity(const DenseMap& map, std::span<const float> feature) {
  const std::size_t area = map.own_size().area();
  std::vector<float> products(area);
  std::vector<float> squares(area);
  float own_square = 0;
  for (std::size_t channel = 0; channel < std::min<std::size_t>(feature.size(), map.channels()); ++channel) {
    const float* plane = &map.own_values()[channel * area];
    own_square += feature[channel] * feature[channel];
    for (std::size_t at = 0; at < area; ++at) {
      products[at] += plane[at] * feature[channel];
      squares[at] += plane[at] * plane[at];
    }
  }
  for (std::size_t at = 0; at < area; ++at) {
    const float lengths = std::sqrt(squares[at]) * std::sqrt(own_square);
    products[at] = lengths > 0 ? products[at] / lengths : 0;
  }
  Image<float> large(map.size());
  map.enlarge(products, large.view().data);
  return large;
}

}  // namespace phaselens
