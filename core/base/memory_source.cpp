#include "core/base/memory_source.h"

#include <algorithm>

namespace phaselens {

Frame grey_frame(Image<std::uint8_t> luma) {
  const Size half{divide_up(luma.size().width, 2), divide_up(luma.size().height, 2)};
  const auto planes =
      std::make_shared<std::pair<Image<std::uint8_t>, Image<std::uint8_t>>>(std::move(luma), half);
  std::fill_n(planes->second.view().data, half.area(), std::uint8_t{128});
  Frame frame;
  frame.y = planes->first.view();
  frame.u = frame.v = planes->second.view();
  frame.chroma_shift_x = frame.chroma_shift_y = 1;
  frame.full_range = true;
  frame.owner = planes;
  return frame;
}

MemorySource::MemorySource(std::vector<Frame> frames)
    : frames_(std::move(frames)),
      info_{.path = "memory", .size = frames_.at(0).size(), .frames = static_cast<int>(frames_.size())} {
  for (int i = 0; i < info_.frames; ++i) frames_[i].index = i;
}

}  // namespace phaselens
