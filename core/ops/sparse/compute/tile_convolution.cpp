#include "core/ops/sparse/compute/tile_convolution.h"

#include <algorithm>
#include <cstring>

#include "core/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/sparse/compute/tile_convolution.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kLineFloats>;
constexpr int kLanes = hn::MaxLanes(Floats());
// The sums of this many channels and vectors fill the registers.
constexpr int kChannelsAtOnce = kLanes == 16 ? 8 : 4;
constexpr int kVectorsAtOnce = kLanes >= 8 ? 3 : 2;

// Each input vector meets kChannels weights, and each weight kVectors inputs, while the sums stay put.
template <int kKernel, int kChannels, int kVectors>
HWY_NOINLINE void convolve_vectors(const PackedLayer& layer, int first_channel, const Tile& tile, int start,
                                   float* HWY_RESTRICT out, Prefetches& prefetches) {
  const Floats d;
  const float* weights = layer.weights.data() + first_channel % kPackedChannels +
                         static_cast<std::size_t>(first_channel / kPackedChannels * kPackedChannels) *
                             (layer.inputs * kKernel * kKernel + 1);
  hn::Vec<Floats> sums[kChannels * kVectors];
#pragma GCC unroll 24
  for (int i = 0; i < kChannels * kVectors; ++i) sums[i] = hn::Set(d, weights[i / kVectors]);
  weights += kPackedChannels;

  const std::ptrdiff_t pitch = tile.pitch;
  const std::ptrdiff_t plane = tile.plane;
  const float* in = tile.values + start;
  auto [line, last_line] = prefetches;
  for (int input = layer.inputs; input > 0; --input, in += plane) {
#pragma GCC unroll 1
    for (int dy = 0; dy < kKernel; ++dy) {
      if (line != last_line) __builtin_prefetch(*line++, 0, 2);
#pragma GCC unroll 3
      for (int dx = 0; dx < kKernel; ++dx, weights += kPackedChannels) {
        hn::Vec<Floats> values[kVectors];
#pragma GCC unroll 3
        for (int v = 0; v < kVectors; ++v) values[v] = hn::LoadU(d, in + dy * pitch + dx + v * kLanes);
#pragma GCC unroll 24
        for (int i = 0; i < kChannels * kVectors; ++i)
          sums[i] = hn::MulAdd(values[i % kVectors], hn::Set(d, weights[i / kVectors]), sums[i]);
      }
    }
  }
  prefetches.next = line;

  out += first_channel * plane + start;
  // With the sum second, a NaN comes through.
  const auto floor = hn::Set(d, layer.has_relu ? 0 : -INFINITY);
#pragma GCC unroll 24
  for (int i = 0; i < kChannels * kVectors; ++i)
    hn::Store(hn::Max(floor, sums[i]), d, out + i / kVectors * plane + i % kVectors * kLanes);
}

template <int kKernel, int kVectors>
HWY_INLINE void convolve_channels(const PackedLayer& layer, const Tile& tile, int start, float* out,
                                  Prefetches& prefetches) {
  int channel = 0;
  for (; channel + 4 < layer.outputs; channel += kChannelsAtOnce)
    convolve_vectors<kKernel, kChannelsAtOnce, kVectors>(layer, channel, tile, start, out, prefetches);
  if (channel < layer.outputs)
    convolve_vectors<kKernel, 4, kVectors>(layer, channel, tile, start, out, prefetches);
}

template <int kKernel>
HWY_INLINE void convolve_row(const PackedLayer& layer, const Tile& tile, int length, float* out,
                             Prefetches& prefetches) {
  int start = 0;
  for (; length - start > (kVectorsAtOnce - 1) * kLanes; start += kVectorsAtOnce * kLanes)
    convolve_channels<kKernel, kVectorsAtOnce>(layer, tile, start, out, prefetches);
  for (; start < length; start += kLanes) convolve_channels<kKernel, 1>(layer, tile, start, out, prefetches);
}

void convolve_flat(const PackedLayer& layer, const Tile& tile, int length, float* out,
                   Prefetches& prefetches) {
  layer.kernel == 3 ? convolve_row<3>(layer, tile, length, out, prefetches)
                    : convolve_row<1>(layer, tile, length, out, prefetches);
}

// Rows are short, so the last vector overlaps the one before in place of a tail.
void copy_rows(const float* from, std::ptrdiff_t from_pitch, const float* added, float* to,
               std::ptrdiff_t to_pitch, Size size) {
  const Floats d;
  for (int y = 0; y < size.height; ++y, from += from_pitch, to += to_pitch) {
    const float* extra = added != nullptr ? added + y * to_pitch : nullptr;
    if (size.width < kLanes && extra == nullptr) {
      std::memcpy(to, from, size.width * sizeof(float));
    } else if (size.width < kLanes) {
      for (int x = 0; x < size.width; ++x) to[x] = from[x] + extra[x];
    } else {
      for (int next = 0; next < size.width; next += kLanes) {
        const int x = std::min(next, size.width - kLanes);
        const auto values = hn::LoadU(d, from + x);
        hn::StoreU(extra != nullptr ? hn::Add(values, hn::LoadU(d, extra + x)) : values, d, to + x);
      }
    }
  }
}

}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {
namespace {

float* value_at(const Tile& tile, int channel, int x, int y) {
  return tile.values + channel * tile.plane + (y - tile.rect.top) * tile.pitch + (x - tile.rect.left);
}

void zero_outside(const Tile& tile, int channels, Size picture) {
  const PixelRect& all = tile.rect;
  const PixelRect inside = clipped(all, picture);
  if (inside.size() == all.size()) return;
  for (int channel = 0; channel < channels; ++channel) {
    for (int y = all.top; y < all.bottom; ++y) {
      const bool is_inside = y >= inside.top && y < inside.bottom;
      float* row = value_at(tile, channel, all.left, y);
      std::fill_n(row, is_inside ? inside.left - all.left : all.width(), 0.0F);
      if (is_inside) std::fill(row + (inside.right - all.left), row + all.width(), 0.0F);
    }
  }
}

}  // namespace

PackedLayer::PackedLayer(const ConvolutionLayer& layer)
    : inputs(layer.inputs),
      outputs(layer.outputs),
      kernel(layer.kernel),
      has_relu(layer.has_relu),
      weights(pack_layer(layer, kPackedChannels)) {}

// The last vector reads up to two floats beyond itself. An odd count of lines spreads channels over the
// cache.
std::ptrdiff_t tile_plane(int pitch, int rows) {
  return ((divide_up(pitch * rows, kLineFloats) + 1) | 1) * kLineFloats;
}

int tile_channels(int channels) { return divide_up(channels, kPackedChannels) * kPackedChannels; }

void gather_tile(const Planar<const float>& from, const Tile& tile) {
  const PixelRect inside = clipped(tile.rect, from.size);
  const auto copy = PHASELENS_SIMD_DISPATCH(copy_rows);
  for (int channel = 0; channel < from.channels; ++channel) {
    copy(from.at(channel, inside.left, inside.top), from.size.width, nullptr,
         value_at(tile, channel, inside.left, inside.top), tile.pitch, inside.size());
  }
  zero_outside(tile, from.channels, from.size);
}

Tile convolve_tile(const PackedLayer& layer, const Tile& tile, float* out, Size picture,
                   Prefetches& prefetches) {
  const Tile result{out, tile.pitch, tile.plane, grown(tile.rect, -(layer.kernel / 2))};
  const int length = (result.rect.height() - 1) * tile.pitch + result.rect.width();
  PHASELENS_SIMD_DISPATCH(convolve_flat)(layer, tile, length, out, prefetches);
  zero_outside(result, layer.outputs, picture);
  return result;
}

void scatter_tile(const Tile& tile, const float* added, const Planar<float>& to) {
  const PixelRect inside = clipped(tile.rect, to.size);
  const auto copy = PHASELENS_SIMD_DISPATCH(copy_rows);
  for (int channel = 0; channel < to.channels; ++channel) {
    float* out = to.at(channel, inside.left, inside.top);
    copy(value_at(tile, channel, inside.left, inside.top), tile.pitch,
         added != nullptr ? added + (out - to.values) : nullptr, out, to.size.width, inside.size());
  }
}

}  // namespace phaselens
#endif
