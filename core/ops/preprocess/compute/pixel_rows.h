#pragma once

#include <array>
#include <vector>

#include "core/base/image.h"
#include "core/ops/preprocess/compute/preprocess_rules.h"

// Vector loops over one row, from which both the fused and the stepwise CPU preprocessors are put together.
// Float rows are worked in whole vectors, so they need kRowSlack to spare at their end.

namespace phaselens {

inline constexpr int kRowSlack = 64;
inline constexpr int kWindowBytes = 16;

// Where a run of resized columns lies in one source plane.
struct ColumnTaps {
  ColumnTaps() = default;
  ColumnTaps(int first, int columns, int resized_width, int source_width, int chroma_shift);

  int count = 0;
  int source_first = 0;
  int source_count = 0;
  std::vector<std::int32_t> offsets;  // of each near tap, from source_first
  std::vector<float> weights;
  // Unless the plane shrinks by more than about 4.6, the taps of four columns lie in one window of 16 bytes,
  // from which a shuffle picks them. Empty otherwise.
  std::vector<std::int32_t> windows;
  std::vector<std::uint8_t> shuffles;
};

using FloatRows = std::array<float*, 3>;

// `scratch` holds the source row's width and kRowSlack.
void resize_row(const Plane& source, portable::Tap row, const ColumnTaps& columns, std::uint16_t* scratch,
                float* out);

// Starts fetching what resize_row will read. Shrinking skips rows, which the processor cannot foresee.
inline void prefetch_rows(const Plane& source, portable::Tap row, const ColumnTaps& columns) {
  constexpr int kCacheLine = 64;
  for (int x = columns.source_first; x < columns.source_first + columns.source_count; x += kCacheLine) {
    __builtin_prefetch(source.row(row.near) + x, 0, 2);
    __builtin_prefetch(source.row(row.far) + x, 0, 2);
  }
}

// Each source byte is repeated 2^shift times.
void widen_row(const std::uint8_t* bytes, int shift, int count, float* out);
void narrow_row(const float* values, int count, std::uint8_t* out);

// One row of each channel.
void split_row(const Rgb* pixels, int count, const std::array<std::uint8_t*, 3>& out);

// In place, from Y, U and V to R, G and B in 0..255.
void convert_rows(const FloatRows& rows, int count, const portable::ColorRule& rule);
void normalise_rows(const FloatRows& rows, int count, portable::Color gain, portable::Color bias);

// Starts fetching where store_rows will write, so that it overlaps the arithmetic.
void prefetch_tensor_row(const portable::PreprocessPlan& plan, int crop, int channel, int y,
                         const float* tensor);

// Copies a crop's row y, which starts at `first` in the rows, into the tensor.
void store_rows(const FloatRows& rows, int first, const portable::PreprocessPlan& plan, int crop, int y,
                float* tensor);

}  // namespace phaselens
