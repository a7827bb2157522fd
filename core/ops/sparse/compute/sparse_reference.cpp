#include "core/ops/sparse/compute/sparse_reference.h"

namespace phaselens {
namespace {

void add_tap(const double* in, double weight, int dx, int dy, Size size, double* out) {
  const PixelRect both = clipped({-dx, -dy, size.width - dx, size.height - dy}, size);
  for (int y = both.top; y < both.bottom; ++y) {
    for (int x = both.left; x < both.right; ++x)
      out[y * size.width + x] += weight * in[(y + dy) * size.width + x + dx];
  }
}

std::vector<double> reference_layer(const std::vector<double>& input, Size size,
                                    const ConvolutionLayer& layer) {
  std::vector<double> output(size.area() * layer.outputs);
  auto weight = layer.weights.begin();
  for (int to = 0; to < layer.outputs; ++to) {
    const std::span<double> plane(&output[to * size.area()], size.area());
    if (!layer.bias.empty()) std::ranges::fill(plane, layer.bias[to]);
    for (int from = 0; from < layer.inputs; ++from) {
      for (int tap = 0; tap < layer.kernel * layer.kernel; ++tap) {
        add_tap(&input[from * size.area()], *weight++, tap % layer.kernel - layer.margin(),
                tap / layer.kernel - layer.margin(), size, plane.data());
      }
    }
    for (double& value : plane) value = layer.has_relu ? std::max(value, 0.0) : value;
  }
  return output;
}

}  // namespace

std::vector<int> reference_blocks(MaskLevels mask, Size size, const BlockGrid& grid) {
  std::vector<int> blocks;
  for (int block = 0; block < block_count(grid); ++block) {
    const PixelRect read = clipped(grown(output_block(grid, block, size), grid.margin), size);
    std::uint64_t pooled = 0;
    for (int y = read.top; y < read.bottom; ++y) {
      for (const std::uint64_t level : mask.subspan(y * size.width + read.left, read.width()))
        pooled = grid.is_averaged ? pooled + level : std::max(pooled, level);
    }
    if (pooled > grid.threshold) blocks.push_back(block);
  }
  return blocks;
}

std::vector<double> reference_layers(std::span<const float> input, Size size, const LayerStack& stack) {
  std::vector<double> values(input.begin(), input.end());
  for (const ConvolutionLayer& layer : stack.layers) values = reference_layer(values, size, layer);
  for (std::size_t i = 0; stack.adds_input && i < values.size(); ++i) values[i] += input[i];
  return values;
}

}  // namespace phaselens
