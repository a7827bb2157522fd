#pragma once

#include <optional>
#include <string>

#include "core/media/color_maps.h"
#include "core/profile/stage_report.h"

namespace phaselens {

// What an overlay's colours mean.
struct ColorBar {
  std::string title;  // with the unit: "Depth, m"
  ColorMap map = ColorMap::heat;
  // Spread evenly from the map's 0 to its 1.
  std::vector<std::string> ticks;
};

// An outline on the picture, in pixels.
struct Box {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;
  Rgb color;
  // Of an object that was detected.
  std::string label = {};
  float score = 0;

  // "car 98%"; empty without a label.
  std::string caption() const;
};

// A small picture to show beside the large one.
struct Inset {
  Image<Rgb> picture;
  Rgb border;
};

// A class, and its probability or its part of the picture.
struct Ranked {
  std::string label;
  float share = 0;
  Rgb color;

  // "81.5%".
  std::string percent() const;
};

// In metres from the camera: x right, y down, z ahead.
struct CloudPoint {
  float x = 0;
  float y = 0;
  float z = 0;
  Rgb color;
};

// What a stage made of one frame, as plain data that the window and rendered videos can both show.
// Any part may be empty.
struct FrameResult {
  int frame = 0;
  // The output itself, in any fixed layout, to check that two ways of running agree.
  std::vector<float> output = {};

  // Of the picture's size, and drawn over it.
  Image<Rgba> overlay = {};
  // The overlay is the picture changed, so the window shows it to the right of a divider.
  bool is_after_picture = false;
  std::optional<ColorBar> color_bar = {};
  std::vector<Box> boxes = {};
  // The boxes are the objects that a detector found, if any.
  bool has_detections = false;
  std::string insets_title = {};
  std::vector<Inset> insets = {};
  std::string ranking_title = {};
  std::vector<Ranked> ranking = {};
  // Shown in place of the picture, to be orbited.
  std::vector<CloudPoint> cloud = {};

  // A value for each pixel, shown under the cursor. NaN is none.
  Image<float> readout = {};
  std::string readout_unit = {};
  // If set, the points' samples gain the readout as a column of this name.
  std::string point_column = {};

  std::vector<Figure> figures = {};

  std::optional<float> readout_at(float x, float y) const;
};

// Draws the overlay, the boxes and the ranking.
void draw_result(ImageView<Rgb> picture, const FrameResult& result);

}  // namespace phaselens
