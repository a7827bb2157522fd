#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/base/image.h"

namespace phaselens {

// What 16-bit depth is taken to be in, and written in, unless another scale is given: KITTI's.
inline constexpr double kUsualIntegerScale = 256;

struct DepthMap {
  Image<float> metres;  // 0 where missing
  double scale = 1;     // stored units to the metre
  bool is_integer = false;
  // Pixels that held a mark for a missing value, such as 65535, in place of 0.
  std::size_t marked_missing = 0;
  // Where it has been laid over a picture of another size, the size that it had.
  std::optional<Size> own_size = {};
};

struct StoredStack;

// The maps of one file: 16-bit PNG, PGM or video, PFM, TIFF, EXR, .npy or .npz. Any thread may read them.
// Failures throw Error, naming the file and the cause.
class DepthStack {
 public:
  // An archive may hold both measured and true depth.
  explicit DepthStack(std::string path, bool wants_truth = false);

  int count() const;
  // For a video, when each map was taken, counted from the first frame of the file's picture. Else empty.
  const std::vector<double>& seconds() const;
  // A scale of 0 is 256 for whole numbers and 1 for floats.
  DepthMap read(int item, double scale) const;

 private:
  std::string path_;
  std::shared_ptr<const StoredStack> stored_;
};

inline DepthMap read_depth_file(const std::string& path, double scale, int item = 0) {
  return DepthStack(path).read(item, scale);
}

}  // namespace phaselens
