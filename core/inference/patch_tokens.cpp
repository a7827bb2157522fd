#include "core/inference/patch_tokens.h"

#include <array>

namespace phaselens {

std::optional<Size> find_patch_grid(std::int64_t tokens, Size input, int patch) {
  constexpr std::int64_t kMostLeading = 9;
  constexpr std::array kUsualPatches{14, 16, 8, 32, 4};
  std::optional<Size> best;
  std::int64_t fewest = kMostLeading + 1;
  for (const int side : patch > 0 ? std::span<const int>(&patch, 1) : std::span<const int>(kUsualPatches)) {
    const Size grid{input.width / side, input.height / side};
    const std::int64_t leading = tokens - static_cast<std::int64_t>(grid.area());
    if (grid.area() == 0 || leading < 0 || leading >= fewest) continue;
    best = grid;
    fewest = leading;
  }
  return best;
}

Tensor patches_of(const Tensor& tokens, Size grid) {
  const auto channels = static_cast<std::size_t>(tokens.shape[2]);
  const std::size_t leading = tokens.shape[1] - grid.area();
  return {{1, grid.height, grid.width, tokens.shape[2]},
          tokens.values.subspan(leading * channels, grid.area() * channels),
          tokens.owner};
}

}  // namespace phaselens
