#pragma once

#include <vector>

#include "core/base/frame_source.h"

namespace phaselens {

// A frame that owns the given luma, with neutral chroma.
Frame grey_frame(Image<std::uint8_t> luma);

// Frames that are decoded already, for timing operators apart from their input. All have one size.
class MemorySource final : public FrameSource {
 public:
  explicit MemorySource(std::vector<Frame> frames);

  const ClipInfo& info() const override { return info_; }
  Frame read(int index, const std::stop_token& /*stop*/) override { return frames_.at(index); }

 private:
  std::vector<Frame> frames_;
  ClipInfo info_;
};

}  // namespace phaselens
