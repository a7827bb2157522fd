#pragma once

#include "core/base/image.h"

namespace phaselens {

enum class ColorMap : std::uint8_t {
  heat,       // Inferno: dark to bright, for amounts
  spectrum,   // Turbo reversed: red through green to blue, for near to far
  diverging,  // blue through black to orange, for differences; 0.5 is none
};

// `position` runs from 0 to 1, and is clamped.
Rgb map_color(ColorMap map, float position);

// Neighbouring numbers get colours far apart.
Rgb label_color(int label);

inline Rgba with_alpha(Rgb color, int alpha) {
  return {color.r, color.g, color.b, static_cast<std::uint8_t>(alpha)};
}

}  // namespace phaselens
