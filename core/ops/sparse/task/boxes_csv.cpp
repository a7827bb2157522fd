#include "core/ops/sparse/task/boxes_csv.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/csv_table.h"

namespace phaselens {
namespace {

// Each vertical column follows its horizontal one.
enum Column : std::uint8_t { kFrame, kLeft, kTop, kWidth, kHeight, kRight, kBottom };

// x1 is the left edge beside x2, and the right one beside x0.
std::vector<CsvColumn> box_columns() {
  return {{{"frame", "t", "frame_index", "frame_idx", "frame_number", "frame_id", "frame_no"}, false},
          {{"x", "left", "x0", "xmin", "x_min", "bb_left", "bbox_x", "x1"}},
          {{"y", "top", "y0", "ymin", "y_min", "bb_top", "bbox_y", "y1"}},
          {{"width", "w", "bb_width", "bbox_width", "bbox_w"}, false},
          {{"height", "h", "bb_height", "bbox_height", "bbox_h"}, false},
          {{"right", "x2", "xmax", "x_max"}, false},
          {{"bottom", "y2", "ymax", "y_max"}, false},
          {{"x1"}, false},
          {{"y1"}, false}};
}
constexpr int kSecondCorner = kBottom + 1;

struct Extent {
  double low;
  double high;
};

// Corners come first, since beside them "width" is often the picture's.
Extent extent_in(const CsvTable& table, std::size_t row, int axis) {
  const double low = table.number(row, kLeft + axis);
  const bool has_size = table.has(kWidth + axis);
  const double high = table.has(kRight + axis) ? table.number(row, kRight + axis)
                      : has_size               ? low + table.number(row, kWidth + axis)
                                               : table.number(row, kSecondCorner + axis);
  if (high < low) table.fail(row, fmt::format("the box's {} is negative", axis == 0 ? "width" : "height"));
  return {low, high};
}

}  // namespace

FrameBoxes read_boxes_csv(const std::string& path, const ClipInfo& input) {
  const std::vector<CsvColumn> columns = box_columns();
  const CsvTable table(path, columns);
  for (const int axis : {0, 1}) {
    if (table.has(kWidth + axis) || table.has(kRight + axis) || table.has(kSecondCorner + axis)) continue;
    throw Error(path + ": its boxes have no size. Add the columns width and height, or right and bottom.");
  }
  FrameBoxes boxes{table.has(kFrame)};
  double farthest = 0;
  int missed = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const int frame = boxes.has_frames ? table.whole_number(row, kFrame) : 0;
    if (frame < 0) table.fail(row, "frame is negative, but frames count from 0");
    const Extent across = extent_in(table, row, 0);
    const Extent down = extent_in(table, row, 1);
    farthest = std::max({farthest, across.high, down.high});
    const auto pixel = [](double place, int side) {
      return static_cast<int>(std::clamp<double>(place, 0, side));
    };
    const auto [width, height] = input.size;
    const PixelRect rect{pixel(across.low, width), pixel(down.low, height),
                         pixel(std::ceil(across.high), width), pixel(std::ceil(down.high), height)};
    const bool marks = across.high > across.low && down.high > down.low && rect.size().area() > 0;
    if (marks && frame < input.frames) {
      boxes.by_frame.emplace(frame, rect);
    } else {
      ++missed;
    }
  }
  if (farthest > 0 && farthest <= 1)
    boxes.warnings.push_back(path + ": every box lies between 0 and 1, but boxes are read as pixels.");
  if (missed > 0) {
    boxes.warnings.push_back(fmt::format(
        "{}: {} left out for being empty, outside {}x{} or past the last frame. Frames count from 0.", path,
        counted(missed, "row"), input.size.width, input.size.height));
  }
  return boxes;
}

}  // namespace phaselens
