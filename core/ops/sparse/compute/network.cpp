#include "core/ops/sparse/compute/network.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "core/base/image.h"

namespace phaselens {
namespace {

// From -1 to 1. The standard's distributions differ between libraries.
float draw(std::mt19937& random) { return static_cast<float>(random() >> 8) / (1 << 23) - 1; }

ConvolutionLayer seeded_layer(int inputs, int outputs, int kernel, std::mt19937& random) {
  const int fan_in = inputs * kernel * kernel;
  ConvolutionLayer layer{inputs,
                         outputs,
                         kernel,
                         std::vector<float>(static_cast<std::size_t>(fan_in) * outputs),
                         std::vector<float>(outputs),
                         true};
  // He's scale keeps values the same size from layer to layer.
  const float scale = std::sqrt(6.0F / fan_in);
  std::ranges::generate(layer.weights, [&] { return scale * draw(random); });
  std::ranges::generate(layer.bias, [&] { return 0.1F * draw(random); });
  return layer;
}

// Like the first layer of a trained network, it then answers to edges and not to brightness.
void remove_means(ConvolutionLayer& layer) {
  const int taps = layer.kernel * layer.kernel;
  for (auto filter = layer.weights.begin(); filter != layer.weights.end(); filter += taps) {
    const float mean = std::accumulate(filter, filter + taps, 0.0F) / taps;
    std::for_each(filter, filter + taps, [&](float& weight) { weight -= mean; });
  }
}

}  // namespace

int LayerStack::most_channels() const {
  return std::max(inputs(), std::ranges::max_element(layers, {}, &ConvolutionLayer::outputs)->outputs);
}

int LayerStack::margin() const {
  int margin = 0;
  for (const ConvolutionLayer& layer : layers) margin += layer.margin();
  return margin;
}

LayerStack seeded_layers(int inputs, const FilterBank& bank) {
  std::mt19937 random(bank.seed);
  LayerStack stack{{}, bank.is_residual};
  const auto add = [&](int outputs, int kernel) -> ConvolutionLayer& {
    return stack.layers.emplace_back(
        seeded_layer(stack.layers.empty() ? inputs : stack.outputs(), outputs, kernel, random));
  };
  if (bank.is_residual) add(bank.width, 1);
  for (int i = 0; i < bank.depth; ++i) {
    ConvolutionLayer& layer = add(bank.width, bank.kernel);
    if (i == 0 && bank.kernel > 1) remove_means(layer);
  }
  if (bank.is_residual) add(inputs, 1).has_relu = false;
  return stack;
}

std::vector<float> pack_layer(const ConvolutionLayer& layer, int group) {
  const std::size_t fan_in = layer.weights.size() / layer.outputs;
  std::vector<float> packed((fan_in + 1) * group * divide_up(layer.outputs, group));
  for (int output = 0; output < layer.outputs; ++output) {
    float* column = &packed[output / group * (fan_in + 1) * group + output % group];
    if (!layer.bias.empty()) column[0] = layer.bias[output];
    for (std::size_t i = 0; i < fan_in; ++i) column[(i + 1) * group] = layer.weights[output * fan_in + i];
  }
  return packed;
}

}  // namespace phaselens
