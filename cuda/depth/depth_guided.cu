#include "core/ops/depth/compute/spread_rules.h"
#include "cuda/depth/depth_layout.h"
#include "cuda/depth/depth_lookup.cuh"

// The guided method, before and after the spreading. A thread has one pixel, cell or sample, counted row by
// row.

DEVICE_FN int own_index() { return BLOCK_X * kDepthThreads + THREAD; }

DEVICE_FN unsigned color_at(GLOBAL const uchar* planes, DepthPlan plan, int shift_x, int shift_y, int x,
                            int y) {
  const int column = clamp_int(x, 0, plan.width - 1);
  const int row = clamp_int(y, 0, plan.height - 1);
  const int chroma_width = (plan.width + shift_x) >> shift_x;
  const int u = plan.width * plan.height + (row >> shift_y) * chroma_width + (column >> shift_x);
  return pack_color(planes[row * plan.width + column], planes[u],
                    planes[u + chroma_width * ((plan.height + shift_y) >> shift_y)]);
}

DEVICE_FN unsigned color_along_row(GLOBAL const uchar* planes, DepthPlan plan, int shift_x, int shift_y,
                                   int x, int y) {
  return blur_colors(color_at(planes, plan, shift_x, shift_y, x - 1, y),
                     color_at(planes, plan, shift_x, shift_y, x, y),
                     color_at(planes, plan, shift_x, shift_y, x + 1, y));
}

// `pixel` is in the pyramid's level above the picture's.
DEVICE_FN float shrunk_samples(Samples samples, FillLevel picture, int pixel) {
  const int x = 2 * (pixel % coarser_level(picture).width);
  const int y = 2 * (pixel / coarser_level(picture).width);
  const int first = y * picture.width + x;
  const int right = x + 1 < picture.width ? 1 : 0;
  const int down = y + 1 < picture.height ? picture.width : 0;
  return mean_of_present(invert_present(sample_at(samples, first)),
                         invert_present(sample_at(samples, first + right)),
                         invert_present(sample_at(samples, first + down)),
                         invert_present(sample_at(samples, first + down + right)));
}

// Blurs the picture into a guide, and notes each sample's pixel. It also starts the pyramid, whose level of
// the picture's own size is never stored.
KERNEL(kDepthThreads)
depth_prepare(GLOBAL const uchar* RESTRICT planes, GLOBAL const SampleWord* RESTRICT packed,
              GLOBAL unsigned* RESTRICT guide, GLOBAL int* RESTRICT sample_pixels,
              GLOBAL float* RESTRICT inverse, DepthPlan plan, int shift_x, int shift_y) {
  const int pixel = own_index();
  if (pixel >= plan.width * plan.height) return;
  const int x = pixel % plan.width;
  const int y = pixel / plan.width;
  guide[pixel] = blur_colors(color_along_row(planes, plan, shift_x, shift_y, x, y - 1),
                             color_along_row(planes, plan, shift_x, shift_y, x, y),
                             color_along_row(planes, plan, shift_x, shift_y, x, y + 1));
  const Samples samples = samples_of(packed, plan.width, plan.height);
  if (has_sample(samples, pixel)) sample_pixels[samples_before(samples, pixel)] = pixel;
  const FillLevel picture = picture_level(plan.width, plan.height);
  const FillLevel half_size = coarser_level(picture);
  if (pixel < level_area(half_size))
    inverse[half_size.offset + pixel] = shrunk_samples(samples, picture, pixel);
}

DEVICE_FN DepthSample make_sample(GLOBAL const unsigned* guide, DepthPlan plan, int pixel, float inverse) {
  const int row = pixel / plan.width;
  const DepthSample sample = {(float)(pixel % plan.width), (float)row, inverse, guide[pixel]};
  return sample;
}

KERNEL(kDepthThreads)
depth_pick_cells(GLOBAL const SampleWord* RESTRICT packed, GLOBAL const int* RESTRICT sample_pixels,
                 GLOBAL const unsigned* RESTRICT guide, GLOBAL DepthSample* RESTRICT cells, DepthPlan plan) {
  const int cell = own_index();
  if (cell >= plan.cells_across * plan.cells_down) return;
  const Samples samples = samples_of(packed, plan.width, plan.height);
  const int left = cell % plan.cells_across * plan.cell_side;
  const int top = cell / plan.cells_across * plan.cell_side;
  const int right = clamp_int(left + plan.cell_side, 0, plan.width);
  const int bottom = clamp_int(top + plan.cell_side, 0, plan.height);
  float nearest = 0.0f;
  int found = 0;
  for (int y = top; y < bottom; ++y) {
    const int end = samples_before(samples, y * plan.width + right);
    for (int i = samples_before(samples, y * plan.width + left); i < end; ++i) {
      const float inverse = invert_present(samples.metres[i]);
      found = inverse > nearest ? i : found;
      nearest = greater(nearest, inverse);
    }
  }
  cells[cell] = make_sample(guide, plan, nearest > 0.0f ? sample_pixels[found] : 0, nearest);
}

// The inside of a dense map reaches no hole, so it needs no slope.
DEVICE_FN int is_surrounded(Samples samples, DepthPlan plan, int x, int y) {
  const int pixel = y * plan.width + x;
  return plan.is_dense && x > 0 && y > 0 && x + 1 < plan.width && y + 1 < plan.height &&
         has_sample(samples, pixel - 1) && has_sample(samples, pixel + 1) &&
         has_sample(samples, pixel - plan.width) && has_sample(samples, pixel + plan.width);
}

// With a thread for each pixel, a scan would leave nineteen in twenty waiting for the one with a sample.
KERNEL(kDepthThreads)
depth_fit_planes(GLOBAL const SampleWord* RESTRICT packed, GLOBAL const int* RESTRICT sample_pixels,
                 GLOBAL const unsigned* RESTRICT guide, GLOBAL const DepthSample* RESTRICT cells,
                 GLOBAL SampleFit* RESTRICT fits, DepthPlan plan, int count) {
  const int index = own_index();
  if (index >= count) return;
  const Samples samples = samples_of(packed, plan.width, plan.height);
  const int pixel = sample_pixels[index];
  const int x = pixel % plan.width;
  const int y = pixel / plan.width;
  const DepthSample own = make_sample(guide, plan, pixel, invert_present(samples.metres[index]));
  const int left = clamp_int(x / plan.cell_side - kCellRadius, 0, plan.cells_across - 1);
  const int right = clamp_int(x / plan.cell_side + kCellRadius, 0, plan.cells_across - 1);
  const int top = clamp_int(y / plan.cell_side - kCellRadius, 0, plan.cells_down - 1);
  const int bottom = clamp_int(y / plan.cell_side + kCellRadius, 0, plan.cells_down - 1);
  Cover cover = {0.0f, 0.0f, 0.0f, 0.0f};
  Point slope = make_point(0.0f, 0.0f);
  // It returns, since PoCL 6.0 aborts on this kernel if the loop runs no rounds instead.
  if (is_surrounded(samples, plan, x, y)) {
    const SampleFit level = {slope, sample_trust(cover, plan)};
    fits[index] = level;
    return;
  }
  for (int round = 0; round < kFitRounds; ++round) {
    SlopeFit fit = empty_fit();
    for (int row = top; row <= bottom; ++row) {
      for (int column = left; column <= right; ++column) {
        const DepthSample other = cells[row * plan.cells_across + column];
        if (other.inverse == 0.0f) continue;
        const Neighbour neighbour = make_neighbour(own, other, plan.spacing);
        if (round == 0) cover = add_cover(cover, neighbour);
        fit = add_to_fit(fit, neighbour, slope, round);
      }
    }
    slope = solve_fit(fit);
  }
  const SampleFit fitted = {slope, sample_trust(cover, plan)};
  fits[index] = fitted;
}

KERNEL(kDepthThreads)
depth_propagate(GLOBAL const unsigned* RESTRICT guide, GLOBAL const float* RESTRICT doubt,
                GLOBAL const float* RESTRICT freedom, GLOBAL const float* RESTRICT depth,
                GLOBAL float* RESTRICT next_depth, DepthPlan plan, int dilation) {
  const int pixel = own_index();
  if (pixel >= plan.width * plan.height) return;
  float depths = 0.0f;
  float weights = 0.0f;
  UNROLL for (int i = 0; i < 9; ++i) {
    const int x = pixel % plan.width + (i % 3 - 1) * dilation;
    const int y = pixel / plan.width + (i / 3 - 1) * dilation;
    if (i == 4 || x < 0 || y < 0 || x >= plan.width || y >= plan.height) continue;
    const int other = y * plan.width + x;
    const float weight = affinity(guide[pixel], guide[other], doubt[other]);
    depths += weight * depth[other];
    weights += weight;
  }
  next_depth[pixel] = propagated(depth[pixel], freedom[pixel], depths, weights);
}
