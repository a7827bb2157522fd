#include "core/ops/sparse/task/sparse_picture.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace phaselens {
namespace {

constexpr Rgb kVeil{8, 12, 20};
constexpr Rgb kMaskColor{255, 176, 32};
constexpr Rgb kBlockColor{86, 214, 255};

std::vector<PixelRect> computed_parts(const SparseResult& result, const SparseJob& job) {
  if (job.is_dense()) return {{0, 0, job.size.width, job.size.height}};
  std::vector<PixelRect> parts;
  for (const int block : result.blocks[0]) parts.push_back(output_block(job.grids[0], block, job.size));
  return parts;
}

void paint(ImageView<Rgba> overlay, const PixelRect& rect, Rgba color) {
  for (int y = rect.top; y < rect.bottom; ++y) std::fill_n(&overlay.at(rect.left, y), rect.width(), color);
}

// Thin lines between active blocks, and a strong one around them.
void outline_blocks(ImageView<Rgba> overlay, std::span<const int> blocks, const BlockGrid& grid) {
  const int thin = std::max(1, std::min(overlay.width, overlay.height) / 540);
  const bool has_room = grid.stride >= 6 * thin;
  for (const int block : has_room ? blocks : std::span<const int>()) {
    const PixelRect rect = output_block(grid, block, overlay.size());
    const Rgba line = with_alpha(kBlockColor, 120);
    paint(overlay, {rect.left, rect.top, rect.right, std::min(rect.top + thin, rect.bottom)}, line);
    paint(overlay, {rect.left, rect.top, std::min(rect.left + thin, rect.right), rect.bottom}, line);
  }
  for (const int block : blocks) {
    const auto [left, top, right, bottom] = output_block(grid, block, overlay.size());
    const int thick = std::min({has_room ? 2 * thin : thin, right - left, bottom - top});
    const auto edge = [&](bool is_at_border, int neighbour, const PixelRect& line) {
      if (is_at_border || !std::ranges::binary_search(blocks, neighbour))
        paint(overlay, line, with_alpha(kBlockColor, 255));
    };
    edge(left == 0, block - 1, {left, top, left + thick, bottom});
    edge(right == overlay.width, block + 1, {right - thick, top, right, bottom});
    edge(top == 0, block - grid.columns, {left, top, right, top + thick});
    edge(bottom == overlay.height, block + grid.columns, {left, bottom - thick, right, bottom});
  }
}

// What is skipped is dimmed, and the mask is a tint.
void draw_blocks(FrameResult& shown, const SparseResult& result, const SparseJob& job) {
  const ImageView<Rgba> overlay = shown.overlay.view();
  std::fill_n(overlay.data, job.size.area(), with_alpha(kVeil, 110));
  for (const PixelRect& part : computed_parts(result, job)) paint(overlay, part, {});
  for (std::size_t pixel = 0; pixel < result.mask.size(); ++pixel) {
    const int level = result.mask[pixel];
    if (level > 0) overlay.data[pixel] = with_alpha(kMaskColor, 24 + 56 * level / portable::kMaskOne);
  }
  outline_blocks(overlay, result.blocks[0], job.grids[0]);
}

// One channel, counted from 1, or for 0 the root mean square of all. NaN where nothing was computed.
Image<float> output_values(const SparseResult& result, const SparseJob& job, int channel) {
  Image<float> values(job.size);
  std::fill_n(values.view().data, job.size.area(), NAN);
  const int channels = job.stack.outputs();
  for (const PixelRect& part : computed_parts(result, job)) {
    for (int y = part.top; y < part.bottom; ++y) {
      const std::span<float> row(&values.view().at(part.left, y), part.width());
      const auto source = [&](int index) {
        return &result.output[index * job.size.area() + (row.data() - values.view().data)];
      };
      if (channel > 0) {
        std::copy_n(source(channel - 1), row.size(), row.begin());
        continue;
      }
      std::ranges::fill(row, 0);
      for (int index = 0; index < channels; ++index)
        std::transform(row.begin(), row.end(), source(index), row.begin(),
                       [](float sum, float value) { return sum + value * value; });
      for (float& value : row) value = std::sqrt(value / channels);
    }
  }
  return values;
}

// A power of two, so that colours seldom jump from frame to frame. It holds all but the top few percent.
float color_range(const Image<float>& values) {
  std::vector<float> sizes;
  for (std::size_t pixel = 0; pixel < values.pixels().size(); pixel += 7) {
    if (std::isfinite(values.pixels()[pixel])) sizes.push_back(std::abs(values.pixels()[pixel]));
  }
  if (sizes.empty()) return 1;
  const auto high = sizes.begin() + static_cast<std::ptrdiff_t>(sizes.size() * 98 / 100);
  std::ranges::nth_element(sizes, high);
  return *high > 0 ? std::exp2(std::ceil(std::log2(*high))) : 1;
}

void draw_output(FrameResult& shown, const SparseResult& result, const SparseJob& job, int channel) {
  shown.readout = output_values(result, job, channel);
  shown.is_after_picture = true;
  const float range = color_range(shown.readout);
  const std::vector<float>& values = shown.readout.pixels();
  const bool is_signed = std::ranges::any_of(values, [](float value) { return value < 0; });
  const ColorMap map = is_signed ? ColorMap::diverging : ColorMap::heat;
  // Magnitudes are mostly small, so their colours go by the square root.
  std::ranges::transform(values, shown.overlay.view().data, [&](float value) {
    if (std::isnan(value)) return with_alpha(kVeil, 190);
    return with_alpha(map_color(map, is_signed ? 0.5F + value / range / 2 : std::sqrt(value / range)), 255);
  });
  const auto tick = [&](float share) { return fmt::format("{:.4g}", share * range); };
  shown.color_bar = {channel > 0 ? fmt::format("Output, channel {}", channel) : "Output, RMS of all channels",
                     map,
                     {tick(is_signed ? -1 : 0), tick(is_signed ? 0 : 0.25F), tick(1)}};
}

// Says what to do when there is nothing to see.
std::string describe_cover(double percent, int frame, const SparseParams& params) {
  if (percent > 0) return fmt::format("{:.1f}% of pixels", percent);
  if (params.has_brush_mask()) return "empty: paint on the picture";
  if (!params.has_motion_mask()) return "empty";
  return frame == 0 ? "motion shows from frame 1" : "nothing moves";
}

}  // namespace

Figure sparsity_figure(double active_blocks, const BlockGrid& grid) {
  const double percent = 100 * (1 - active_blocks / block_count(grid));
  return {"sparsity_percent", "Sparsity", percent, fmt::format("{:.1f}%", percent)};
}

FrameResult show_sparse(int frame, const SparseResult& result, const SparseJob& job,
                        const SparseParams& params) {
  FrameResult shown{frame, {result.output.begin(), result.output.end()}, Image<Rgba>(job.size)};
  if (job.is_dense() || params.shows_output) {
    draw_output(shown, result, job, std::min(params.channel, job.stack.outputs()));
  } else {
    draw_blocks(shown, result, job);
  }
  if (job.is_dense()) return shown;
  const auto unmarked = static_cast<double>(std::ranges::count(result.mask, 0));
  const double cover = 100 * (1 - unmarked / static_cast<double>(result.mask.size()));
  shown.figures = {sparsity_figure(result.active_blocks, job.grids[0]),
                   {"active_blocks", "Active blocks", static_cast<double>(result.active_blocks),
                    fmt::format("{} of {}", result.active_blocks, block_count(job.grids[0]))},
                   {"mask_percent", "Mask", cover, describe_cover(cover, frame, params)}};
  return shown;
}

}  // namespace phaselens
