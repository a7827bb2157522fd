#pragma once

#include <fstream>

#include "core/base/frame_source.h"

// The one form of YUV4MPEG2 that the kit's clip has: 8-bit 4:2:0 in full range, with even sides.

namespace phaselens {

std::string y4m_header(Size size);
// From a frame whose planes are not subsampled.
std::string y4m_frame(const Frame& frame);

class Y4mSource final : public FrameSource {
 public:
  // Throws Error for any other form, or a file that was cut short.
  explicit Y4mSource(const std::string& path);

  const ClipInfo& info() const override { return info_; }
  Frame read(int index, const std::stop_token& stop) override;

 private:
  std::ifstream file_;
  ClipInfo info_;
};

}  // namespace phaselens
