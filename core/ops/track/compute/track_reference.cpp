#include "core/ops/track/compute/track_reference.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "core/ops/track/compute/lk_rules.h"
#include "core/ops/track/compute/pyramid_layout.h"

namespace phaselens {
namespace {

using portable::kLkWindow;
using portable::LkMatch;
using portable::Point;
using portable::Sum4;

constexpr int kHalfWindow = kLkWindow / 2;

int pixel(const Plane& picture, int x, int y) {
  return picture.at(std::clamp(x, 0, picture.width - 1), std::clamp(y, 0, picture.height - 1));
}

// Window cell (column, row), counted from the window's corner, around `centre`.
float sample(const Plane& picture, Point centre, int column, int row) {
  const double x = static_cast<double>(centre.x) + (column - kHalfWindow);
  const double y = static_cast<double>(centre.y) + (row - kHalfWindow);
  const int left = static_cast<int>(std::floor(x));
  const int top = static_cast<int>(std::floor(y));
  const auto across = [&](int at) {
    return std::lerp(pixel(picture, left, at), pixel(picture, left + 1, at), x - left);
  };
  return static_cast<float>(std::lerp(across(top), across(top + 1), y - top));
}

// The weighted sum of term(gx, gy, column, row) over the template's window.
template <class Term>
Sum4 sum_over_window(const Plane& picture, Point centre, const Term& term) {
  const int left = static_cast<int>(std::floor(centre.x)) - kHalfWindow;
  const int top = static_cast<int>(std::floor(centre.y)) - kHalfWindow;
  Sum4 sum{};
  for (int row = 0; row < kLkWindow; ++row) {
    for (int column = 0; column < kLkWindow; ++column) {
      const float w =
          portable::lk_weight(column, left, picture.width) * portable::lk_weight(row, top, picture.height);
      const float gx =
          (sample(picture, centre, column + 1, row) - sample(picture, centre, column - 1, row)) / 2;
      const float gy =
          (sample(picture, centre, column, row + 1) - sample(picture, centre, column, row - 1)) / 2;
      const Sum4 part = term(gx, gy, column, row);
      sum = {sum.a + w * part.a, sum.b + w * part.b, sum.c + w * part.c, sum.d + w * part.d};
    }
  }
  return sum;
}

LkMatch follow(const Plane& from, const Plane& to, Point start, int level) {
  Point at = start;
  if (portable::pyramid_levels(from.width, from.height) > 1 && level + 1 < portable::kMaxPyramidLevels) {
    const Image<std::uint8_t> from_half = reference_half(from);
    const Image<std::uint8_t> to_half = reference_half(to);
    const Point coarse =
        follow(from_half.view(), to_half.view(), {start.x / 2, start.y / 2}, level + 1).position;
    at = {coarse.x * 2, coarse.y * 2};
  }
  const portable::LkSystem system = portable::lk_system(
      sum_over_window(from, start, [](float gx, float gy, int, int) { return Sum4{1, gx, gy, 0}; }),
      sum_over_window(from, start,
                      [](float gx, float gy, int, int) { return Sum4{gx * gx, gx * gy, gy * gy, 0}; }));
  Sum4 residual{};
  for (int iteration = 0; iteration < portable::kLkIterations; ++iteration) {
    at = portable::lk_confine(at, to.width, to.height);
    residual = sum_over_window(from, start, [&](float gx, float gy, int column, int row) {
      const float d = sample(to, at, column, row) - sample(from, start, column, row);
      return Sum4{d * gx, d * gy, d, d * d};
    });
    const Point update = portable::lk_update(system, residual);
    at = {at.x + update.x, at.y + update.y};
    if (portable::lk_converged(update, level)) break;
  }
  return {at, portable::lk_mismatch(system, residual), system.cornerness};
}

}  // namespace

Image<std::uint8_t> reference_half(const Plane& picture) {
  constexpr std::array kTaps{1, 3, 3, 1};
  Image<std::uint8_t> half({divide_up(picture.width, 2), divide_up(picture.height, 2)});
  for (int y = 0; y < half.size().height; ++y) {
    for (int x = 0; x < half.size().width; ++x) {
      int sum = 0;
      for (int j = 0; j < 4; ++j) {
        for (int i = 0; i < 4; ++i) sum += kTaps[i] * kTaps[j] * pixel(picture, 2 * x - 1 + i, 2 * y - 1 + j);
      }
      half.view().at(x, y) = static_cast<std::uint8_t>((sum + 32) / 64);
    }
  }
  return half;
}

TrackSample reference_fast_step(const Frame& from, const Frame& to, float x, float y) {
  const LkMatch there = follow(from.y, to.y, {x, y}, 0);
  const Point returned = follow(to.y, from.y, there.position, 0).position;
  const float confidence = portable::lk_confidence({x, y}, there, returned, from.y.width, from.y.height);
  return {there.position.x, there.position.y, confidence, confidence > 0};
}

Outcome check_pyramid_levels(const Frame& frame,
                             const std::function<const std::uint8_t*(std::size_t bytes)>& built) {
  std::vector<std::uint8_t> bytes;
  Image<std::uint8_t> level;
  for (int i = 1; i < portable::pyramid_levels(frame.y.width, frame.y.height); ++i) {
    level = reference_half(i == 1 ? frame.y : Plane(level.view()));
    bytes.insert(bytes.end(), level.pixels().begin(), level.pixels().end());
  }
  const bool same = std::equal(bytes.begin(), bytes.end(), built(bytes.size()));
  return {same, fmt::format("{} the reference at {}x{}", same ? "identical to" : "differs from",
                            frame.y.width, frame.y.height)};
}

}  // namespace phaselens
