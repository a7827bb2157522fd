#include "core/run/frame_result.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <ranges>

#include "core/base/text.h"
#include "core/base/yuv_rules.h"
#include "core/media/opencv.h"

namespace phaselens {
namespace {

constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;

bool is_light(Rgb color) { return portable::y_of_rgb(color.r, color.g, color.b) > 128; }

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

// OpenCV's fonts have only ASCII, and give a question mark for each byte of anything else.
std::string drawable_label(std::string_view label) {
  constexpr std::size_t kLongestLabel = 28;
  constexpr std::string_view kEllipsis = "…";
  std::string text = shorten(label, kLongestLabel);
  if (text.ends_with(kEllipsis)) text.replace(text.size() - kEllipsis.size(), kEllipsis.size(), "...");
  std::erase_if(text, [](char byte) { return (byte & 0xC0) == 0x80; });
  return text;
}

// On a tag of the box's colour: above it, or inside it at the picture's top.
void draw_caption(ImageView<Rgb> picture, const Box& box) {
  const int unit = std::max(1, std::min(picture.width, picture.height) / 240);
  const int thickness = divide_up(unit, 2);
  const double scale = cv::getFontScaleFromHeight(kFont, 9 * unit, thickness);
  const std::string text = drawable_label(box.label) + box.caption().substr(box.caption().rfind(' '));
  cv::Rect tag(0, 0, cv::getTextSize(text, kFont, scale, thickness, nullptr).width + 4 * unit, 13 * unit);
  tag.x = std::max(std::min(box.left, picture.width - tag.width), 0);
  tag.y = std::max(box.top - (box.top >= tag.height ? tag.height : 0), 0);
  cv::Mat canvas = as_mat(picture);
  cv::rectangle(canvas, tag, cv::Scalar(box.color.r, box.color.g, box.color.b), cv::FILLED);
  cv::putText(canvas, text, {tag.x + 2 * unit, tag.y + 10 * unit}, kFont, scale,
              cv::Scalar::all(is_light(box.color) ? 0 : 255), thickness, cv::LINE_AA);
}

// A line for each, on a dark strip with a bar of its share under the text.
void draw_ranking(ImageView<Rgb> picture, const std::vector<Ranked>& ranking) {
  const int unit = std::max(1, std::min(picture.width, picture.height) / 240);
  const int line_height = 13 * unit;
  const int thickness = divide_up(unit, 2);
  const double scale = cv::getFontScaleFromHeight(kFont, 8 * unit, thickness);
  const auto width_of = [&](const std::string& text) {
    return cv::getTextSize(text, kFont, scale, thickness, nullptr).width;
  };
  const int percent_right = 2 * unit + width_of("100.0%");
  const int label_left = percent_right + 4 * unit;
  int width = 0;
  for (const Ranked& entry : ranking)
    width = std::max(width, label_left + width_of(drawable_label(entry.label)) + 3 * unit);
  cv::Mat canvas = as_mat(picture);
  int top = 0;
  for (const Ranked& entry : ranking) {
    if (top >= picture.height) break;
    cv::Mat strip = canvas(cv::Rect(0, top, width, line_height) & cv::Rect({}, canvas.size()));
    strip.convertTo(strip, -1, 0.25);
    const int bar = entry.share > 0 ? cvCeil(std::min(entry.share, 1.0F) * static_cast<float>(width)) : 0;
    cv::rectangle(strip, cv::Rect(0, line_height - unit, bar, unit),
                  cv::Scalar(entry.color.r, entry.color.g, entry.color.b), cv::FILLED);
    const auto write = [&](const std::string& text, int left) {
      cv::putText(strip, text, {left, 9 * unit}, kFont, scale, cv::Scalar::all(255), thickness, cv::LINE_AA);
    };
    write(entry.percent(), percent_right - width_of(entry.percent()));
    write(drawable_label(entry.label), label_left);
    top += line_height;
  }
}

}  // namespace

std::string Box::caption() const {
  return label.empty() ? "" : fmt::format("{} {:.0f}%", shorten(label, 40), 100 * score);
}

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
  // The best last, so that it is on top.
  for (const Box& box : result.boxes | std::views::reverse) {
    if (!box.label.empty()) draw_caption(picture, box);
  }
  draw_ranking(picture, result.ranking);
}

}  // namespace phaselens
