#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/base/image.h"
#include "core/media/orientation.h"

// The readers behind depth_file.h. Private to core/media. All throw Error, naming the file.

namespace phaselens {

// A depth file's numbers, in its own units.
struct StoredDepth {
  Image<float> values;
  bool is_integer = true;
  Orientation orientation = {};
  std::vector<float> marks = {};  // values that mean missing
};

struct StoredStack {
  int count = 1;
  std::function<StoredDepth(int item)> read;
  std::vector<double> seconds = {};
};

StoredDepth decode_depth_png(const std::string& path, const std::string& bytes);
// Read here, since FFmpeg rescales a PGM's values.
StoredDepth decode_depth_pnm(const std::string& path, std::string_view bytes);
StoredDepth read_depth_exr(const std::string& path);
StoredStack open_depth_arrays(const std::string& path, bool wants_truth);
StoredStack open_depth_video(const std::string& path);

[[noreturn]] void refuse_as_8_bit(const std::string& path);
[[noreturn]] void refuse_as_colored(const std::string& path);
[[noreturn]] void refuse_as_damaged(const std::string& path);

// Throws if it is empty, too large to work on, or too large for memory with so many floats to a pixel.
Size checked_depth_size(const std::string& path, double width, double height, int channels = 1);

// Renderers clamp the sky to the largest half float, which is therefore missing.
inline constexpr float kLargestHalf = 65504;

// One channel, or three that are equal.
Image<float> as_grey(const std::string& path, std::vector<Image<float>> channels);

// The number in `bytes`, which are at most eight.
std::uint64_t read_unsigned(std::string_view bytes, bool is_big_endian);

// Fills the picture from sample(x, y, channel). Depth that was saved three times over as grey is taken too.
template <class Sample>
Image<float> gather_grey(const std::string& path, Size size, int channels, const Sample& sample) {
  Image<float> values(size);
  for (int y = 0; y < size.height; ++y) {
    float* row = values.view().row(y);
    for (int x = 0; x < size.width; ++x) row[x] = sample(x, y, 0);
    for (int x = 0; x < size.width && channels >= 3; ++x) {
      const auto differs = [&](float other) { return other < row[x] || other > row[x]; };
      if (differs(sample(x, y, 1)) || differs(sample(x, y, 2))) refuse_as_colored(path);
    }
  }
  return values;
}

}  // namespace phaselens
