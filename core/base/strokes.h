#pragma once

#include <optional>
#include <string>
#include <vector>

namespace phaselens {

// One touch of a round brush, in picture coordinates. A negative radius erases.
struct Dab {
  float x = 0;
  float y = 0;
  float radius = 0;
};

// "x,y,radius;x,y,radius", in the order painted. Nothing if the text is not that.
std::optional<std::vector<Dab>> parse_strokes(std::string_view text);

void append_dab(std::string& strokes, const Dab& dab);

}  // namespace phaselens
