#pragma once

#include <optional>
#include <string_view>

namespace phaselens {

// A place in the picture, in pixels. Without a frame it stands for that place on each.
struct ClickedPoint {
  float x = 0;
  float y = 0;
  std::optional<int> frame = {};
};

// From "x,y" or "x,y,frame". Nothing if the text is neither.
std::optional<ClickedPoint> parse_clicked_point(std::string_view text);

}  // namespace phaselens
