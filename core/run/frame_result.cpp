#include "core/run/frame_result.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/block_letters.h"
#include "core/base/text.h"

namespace phaselens {
namespace {

void draw_box(ImageView<Rgb> picture, const Box& box) {
  const int thickness = std::max(1, std::min(picture.width, picture.height) / 240);
  for (int y = std::max(box.top, 0); y < std::min(box.bottom, picture.height); ++y) {
    for (int x = std::max(box.left, 0); x < std::min(box.right, picture.width); ++x) {
      const int inset = std::min({x - box.left, box.right - 1 - x, y - box.top, box.bottom - 1 - y});
      if (inset < thickness) picture.at(x, y) = box.color;
    }
  }
}

void draw_overlay(ImageView<Rgb> picture, ImageView<const Rgba> overlay) {
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      const Rgba over = overlay.at(x, y);
      const auto blend = [&](int below, int above) {
        return static_cast<std::uint8_t>((below * (255 - over.a) + above * over.a + 127) / 255);
      };
      Rgb& pixel = picture.at(x, y);
      pixel = {blend(pixel.r, over.r), blend(pixel.g, over.g), blend(pixel.b, over.b)};
    }
  }
}

// A line for each, on a dark strip with a bar of its share under the text.
void draw_ranking(ImageView<Rgb> picture, const std::vector<Ranked>& ranking) {
  constexpr std::size_t kLongestLabel = 28;
  const int dot = std::max(1, std::min(picture.width, picture.height) / 240);
  const int height = (kLetterCell.height + 3) * dot;
  std::vector<std::string> lines;
  int width = 0;
  for (const Ranked& entry : ranking) {
    lines.push_back(fmt::format("{:>6} {}", entry.percent(), shorten(entry.label, kLongestLabel)));
    width = std::max(width, static_cast<int>(lines.back().size() + 1) * kLetterCell.width * dot);
  }
  for (int row = 0; row < std::ssize(ranking); ++row) {
    for (int y = row * height; y < std::min((row + 1) * height, picture.height); ++y) {
      for (int x = 0; x < std::min(width, picture.width); ++x) {
        Rgb& pixel = picture.at(x, y);
        const auto dim = [](int level) { return static_cast<std::uint8_t>(level / 4); };
        const bool is_bar = y >= (row + 1) * height - dot && x < ranking[row].share * width;
        pixel = is_bar ? ranking[row].color : Rgb{dim(pixel.r), dim(pixel.g), dim(pixel.b)};
      }
    }
    draw_letters(picture, lines[row], 3 * dot, row * height + 2 * dot, dot, {255, 255, 255});
  }
}

}  // namespace

std::string Ranked::percent() const { return fmt::format("{:.1f}%", 100 * share); }

std::optional<float> FrameResult::readout_at(float x, float y) const {
  const auto [width, height] = readout.size();
  const bool is_inside = x >= 0 && y >= 0 && x <= width && y <= height;
  if (width == 0 || !is_inside) return std::nullopt;
  const float value =
      readout.view().at(std::min(static_cast<int>(x), width - 1), std::min(static_cast<int>(y), height - 1));
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

void draw_result(ImageView<Rgb> picture, const FrameResult& result) {
  if (result.overlay.size() == picture.size()) draw_overlay(picture, result.overlay.view());
  for (const Box& box : result.boxes) draw_box(picture, box);
  draw_ranking(picture, result.ranking);
}

}  // namespace phaselens
