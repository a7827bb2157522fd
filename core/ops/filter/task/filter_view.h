#pragma once

#include "core/ops/filter/compute/picture_filter.h"
#include "core/run/frame_result.h"

namespace phaselens {

// Draws results that are in floats.
class FilterView {
 public:
  explicit FilterView(const Settings& settings);

  // Throws Error for a channel that the result lacks.
  FrameResult show(int frame, const FilterInput& input, const Raster& result);

 private:
  struct Range {
    float lowest = 0;
    float highest = 0;
  };

  void show_picture(const Raster& result, FrameResult& shown);
  void show_difference(const Raster& before, const Raster& result, FrameResult& shown);
  void show_channel(const Raster& result, FrameResult& shown);
  void show_heat(Range range, std::string title, FrameResult& shown);
  Range widen(Range range);

  FilterViewKind view_;
  int channel_;
  bool has_values_;
  bool is_normalised_;
  // Scales only widen from frame to frame, so that a video does not flicker.
  Range range_;
};

}  // namespace phaselens
