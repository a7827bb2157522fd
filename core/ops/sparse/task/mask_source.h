#pragma once

#include <memory>

#include "core/base/frame_source.h"
#include "core/base/strokes.h"
#include "core/ops/sparse/compute/block_grid.h"

namespace phaselens {

class Backend;

// Masks that the host reads or draws. Failures throw Error, naming the file.
class MaskSource {
 public:
  virtual ~MaskSource() = default;

  // Whether frames have different masks.
  virtual bool changes() const = 0;
  virtual std::vector<std::string> files() const { return {}; }
  virtual std::vector<std::string> warnings() const { return {}; }
  // For the report, where the setting does not say it all.
  virtual std::string describe() const { return {}; }

  // Once, before the first frame.
  virtual void begin(Backend& /*backend*/) {}
  // Comes before `at`, for a mask that is made from the picture.
  virtual void look_at(const Frame& /*frame*/) {}
  // Valid until the next call.
  MaskLevels at(int frame);

 protected:
  explicit MaskSource(Size size) : size_(size) {}

 private:
  // The mask still holds the last frame's levels, or zeros.
  virtual void draw(int frame, ImageView<std::uint16_t> mask) = 0;

  Size size_;
  Image<std::uint16_t> levels_;
};

// A .npy, a CSV of boxes, or an image, a video or a folder of images.
std::unique_ptr<MaskSource> open_mask(const std::string& path, const ClipInfo& input, const Pooling& pooling);

std::unique_ptr<MaskSource> brush_mask(std::vector<Dab> dabs, Size size, const Pooling& pooling);

void fill_rect(ImageView<std::uint16_t> mask, const PixelRect& rect, std::uint16_t level);

}  // namespace phaselens
