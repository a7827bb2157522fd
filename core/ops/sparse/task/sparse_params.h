#pragma once

#include "core/base/strokes.h"
#include "core/ops/sparse/compute/block_grid.h"
#include "core/pipeline/settings.h"

namespace phaselens {

struct SparseParams {
  explicit SparseParams(const Settings& settings)
      : mask(settings.text("mask")),
        mask_lags(settings.is("mask-frame", "last")),
        strokes(parse_strokes(settings.text("strokes")).value()),
        threshold(settings.integer("threshold")),
        block(settings.integer("block")),
        pooling{settings.is("pooling", "average"), settings.real("tolerance")},
        with_pyramid(settings.is_on("pyramid")),
        is_dense(settings.is_on("dense")),
        weights(settings.text("weights")),
        bias(settings.text("bias")),
        width(settings.integer("width")),
        layers(settings.integer("depth")),
        kernel(settings.integer("kernel")),
        seed(settings.integer("seed")),
        is_residual(settings.is("unit", "residual")),
        has_relu(settings.is_on("relu")),
        adds_input(settings.is("scatter", "add")),
        is_fused(settings.is("fusion", "fused")),
        syncs_on_host(settings.is("mask-sync", "host")),
        shows_output(settings.is("view", "output")),
        channel(settings.integer("channel")) {}

  bool has_motion_mask() const { return mask == "motion"; }
  bool has_brush_mask() const { return mask == "brush"; }

  std::string mask;  // otherwise a path
  bool mask_lags;
  std::vector<Dab> strokes;
  int threshold;
  int block;
  Pooling pooling;
  bool with_pyramid;
  bool is_dense;
  std::string weights;
  std::string bias;
  // Of the seeded layers that stand in for weights.
  int width;
  int layers;
  int kernel;
  unsigned seed;
  bool is_residual;
  bool has_relu;
  bool adds_input;
  bool is_fused;
  bool syncs_on_host;
  bool shows_output;
  int channel;
};

}  // namespace phaselens
