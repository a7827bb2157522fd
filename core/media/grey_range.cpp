#include "core/media/grey_range.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace phaselens {
namespace {

constexpr int kFramesLookedAt = 9;

struct Extent {
  float least = INFINITY;
  float most = -INFINITY;

  void add(float low, float high) {
    least = std::min(least, low);
    most = std::max(most, high);
  }
  double span() const { return static_cast<double>(most) - least; }
};

// A hot or dead pixel stands alone, so `shared` takes only what two neighbours both reach.
void measure(const Image<float>& values, Extent& all, Extent& shared) {
  float before = NAN;
  for (const float value : values.pixels()) {
    if (!std::isfinite(value)) continue;
    all.add(value, value);
    if (!std::isnan(before)) shared.add(std::max(before, value), std::min(before, value));
    before = value;
  }
}

}  // namespace

std::string describe_range(const GreyRange& range) {
  return fmt::format("{:.6g} to {:.6g} as black to white", range.black, range.white);
}

std::optional<GreyRange> choose_range(int frames, const std::function<std::optional<DeepPicture>(int)>& read,
                                      GreyRange wanted) {
  Extent all;
  Extent shared;
  double full_scale = 0;
  const int count = std::min(frames, kFramesLookedAt);
  for (std::int64_t i = 0; i < count; ++i) {
    const std::optional<DeepPicture> picture =
        read(static_cast<int>(i * (frames - 1) / std::max(count - 1, 1)));
    if (!picture && i == 0) return std::nullopt;
    if (!picture) continue;
    if (wanted.white != 0) return wanted;
    // Grey floats have no agreed range, as whole numbers and colours have.
    if (picture->full_scale > 1 || picture->channels.size() > 1)
      full_scale = std::max(full_scale, picture->full_scale);
    for (const Image<float>& channel : picture->channels) measure(channel, all, shared);
  }
  if (all.span() <= 0) return std::nullopt;
  if (shared.span() <= 0) shared = all;
  const double reach = shared.span() / 2;
  const GreyRange found{shared.least - all.least < reach ? all.least : shared.least,
                        all.most - shared.most < reach ? all.most : shared.most};
  if (wanted.black != 0) return GreyRange{wanted.black, found.white};
  const bool fills_type = found.black >= 0 && found.white <= full_scale && full_scale > 0 &&
                          found.white - found.black >= full_scale / 2;
  return fills_type ? std::nullopt : std::optional(found);
}

void apply_range(const Image<float>& values, GreyRange range, ImageView<std::uint8_t> levels) {
  const auto black = static_cast<float>(range.black);
  const auto gain = static_cast<float>(range.white != range.black ? 255 / (range.white - range.black) : 255);
  for (int y = 0; y < levels.height; ++y) {
    const float* from = values.view().row(y);
    std::transform(from, from + levels.width, levels.row(y), [&](float value) {
      const float level = (value - black) * gain + 0.5F;
      // NaN is black.
      return static_cast<std::uint8_t>(level > 0 ? std::min(level, 255.0F) : 0);
    });
  }
}

}  // namespace phaselens
