#pragma once

#include <vector>

namespace phaselens {

// A cross-correlation with zero padding, as PyTorch's Conv2d.
struct ConvolutionLayer {
  int inputs = 0;
  int outputs = 0;
  int kernel = 3;                // 1 or 3
  std::vector<float> weights;    // [outputs, inputs, kernel, kernel]
  std::vector<float> bias = {};  // empty for none
  bool has_relu = false;

  int margin() const { return kernel / 2; }
};

// Layers that share one gather and one scatter.
struct LayerStack {
  std::vector<ConvolutionLayer> layers;
  // The result is added to the input, as in a residual unit.
  bool adds_input = false;

  int inputs() const { return layers.front().inputs; }
  int outputs() const { return layers.back().outputs; }
  int most_channels() const;
  // How far an output pixel looks, through all layers.
  int margin() const;
};

struct FilterBank {
  int width = 16;
  int depth = 2;
  int kernel = 3;
  unsigned seed = 1;
  // Puts a 1x1 layer before the others and one after, back to the input's channels.
  bool is_residual = false;
};

// The same weights on every machine.
LayerStack seeded_layers(int inputs, const FilterBank& bank);

// For each `group` outputs: their biases, then their weights as [input, tap, output]. Zeros fill the last.
std::vector<float> pack_layer(const ConvolutionLayer& layer, int group);

}  // namespace phaselens
