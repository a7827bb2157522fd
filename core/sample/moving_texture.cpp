#include "core/sample/moving_texture.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "core/base/memory_source.h"

namespace phaselens {

// A sum of plane waves, which can be shifted by any fraction of a pixel exactly.
Frame MovingTexture::frame(int index) const {
  constexpr int kWaves = 28;
  constexpr float kTurn = 2 * std::numbers::pi_v<float>;
  std::mt19937 random(seed);
  const auto fraction = [&] { return static_cast<float>(random() % 10000) / 10000; };

  std::vector<float> sum(size.area(), 128);
  std::vector<float> sine(size.width);
  std::vector<float> cosine(size.width);
  for (int wave = 0; wave < kWaves; ++wave) {
    const float wavelength = 7 * std::pow(30.0F, static_cast<float>(wave) / kWaves);
    const float heading = 2.4F * wave + fraction();
    const float along_x = kTurn / wavelength * std::cos(heading);
    const float along_y = kTurn / wavelength * std::sin(heading);
    const float phase = kTurn * fraction();
    const float height = 4 * std::pow(wavelength, 0.25F);
    for (int x = 0; x < size.width; ++x) {
      sine[x] = std::sin(along_x * (x - speed_x * index));
      cosine[x] = std::cos(along_x * (x - speed_x * index));
    }
    for (int y = 0; y < size.height; ++y) {
      const float row_phase = along_y * (y - speed_y * index) + phase;
      const float row_sine = height * std::sin(row_phase);
      const float row_cosine = height * std::cos(row_phase);
      float* row = &sum[static_cast<std::size_t>(y) * size.width];
      for (int x = 0; x < size.width; ++x) row[x] += sine[x] * row_cosine + cosine[x] * row_sine;
    }
  }

  Image<std::uint8_t> luma(size);
  std::ranges::transform(sum, luma.view().data, [](float value) {
    return static_cast<std::uint8_t>(std::clamp(value + 0.5F, 0.0F, 255.0F));
  });
  Frame frame = grey_frame(std::move(luma));
  frame.index = index;
  return frame;
}

std::vector<Frame> MovingTexture::frames(int count) const {
  std::vector<Frame> all(count);
  for (int index = 0; index < count; ++index) all[index] = frame(index);
  return all;
}

std::vector<Query> scattered_queries(Size picture, int count, float margin) {
  std::vector<Query> queries(count);
  for (int i = 0; i < count; ++i) {
    // Steps from the plastic number fill a square evenly at any count.
    const auto x = static_cast<float>(std::fmod(0.5 + i * 0.7548776662, 1.0));
    const auto y = static_cast<float>(std::fmod(0.5 + i * 0.5698402910, 1.0));
    queries[i] = {std::to_string(i),
                  {0, margin + x * (picture.width - 2 * margin), margin + y * (picture.height - 2 * margin)}};
  }
  return queries;
}

}  // namespace phaselens
