#include "core/ops/depth/compute/spread_rules.h"
#include "cuda/depth/depth_layout.h"
#include "cuda/runtime/dialect.h"

// The guided method. Except in depth_spread, a thread has one pixel or cell, counted row by row.

enum { kLineSegments = kDepthThreads / kSumChannels };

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

// Blurs the picture into a guide, and starts the pyramid.
KERNEL(kDepthThreads)
depth_prepare(GLOBAL const uchar* RESTRICT planes, GLOBAL const float* RESTRICT sparse,
              GLOBAL unsigned* RESTRICT guide, GLOBAL float* RESTRICT inverse, DepthPlan plan, int shift_x,
              int shift_y) {
  const int pixel = own_index();
  if (pixel >= plan.width * plan.height) return;
  const int x = pixel % plan.width;
  const int y = pixel / plan.width;
  guide[pixel] = blur_colors(color_along_row(planes, plan, shift_x, shift_y, x, y - 1),
                             color_along_row(planes, plan, shift_x, shift_y, x, y),
                             color_along_row(planes, plan, shift_x, shift_y, x, y + 1));
  inverse[pixel] = invert_present(sparse[pixel]);
}

KERNEL(kDepthThreads)
depth_pick_cells(GLOBAL const float* RESTRICT inverse, GLOBAL const unsigned* RESTRICT guide,
                 GLOBAL DepthSample* RESTRICT cells, DepthPlan plan) {
  const int cell = own_index();
  if (cell >= plan.cells_across * plan.cells_down) return;
  const int left = cell % plan.cells_across * plan.cell_side;
  const int top = cell / plan.cells_across * plan.cell_side;
  const int right = clamp_int(left + plan.cell_side, 0, plan.width);
  const int bottom = clamp_int(top + plan.cell_side, 0, plan.height);
  float nearest = 0.0f;
  int found = 0;
  for (int y = top; y < bottom; ++y) {
    for (int pixel = y * plan.width + left; pixel < y * plan.width + right; ++pixel) {
      found = inverse[pixel] > nearest ? pixel : found;
      nearest = greater(nearest, inverse[pixel]);
    }
  }
  const int row = found / plan.width;
  const DepthSample sample = {(float)(found % plan.width), (float)row, nearest, guide[found]};
  cells[cell] = sample;
}

// The inside of a dense map reaches no hole, so it needs no slope.
DEVICE_FN int is_surrounded(GLOBAL const float* own, DepthPlan plan, int x, int y) {
  return plan.is_dense && x > 0 && y > 0 && x + 1 < plan.width && y + 1 < plan.height && own[-1] > 0.0f &&
         own[1] > 0.0f && own[-plan.width] > 0.0f && own[plan.width] > 0.0f;
}

KERNEL(kDepthThreads)
depth_fit_planes(GLOBAL const float* RESTRICT sparse, GLOBAL const float* RESTRICT filled,
                 GLOBAL const unsigned* RESTRICT guide, GLOBAL const DepthSample* RESTRICT cells,
                 GLOBAL PlaneSums* RESTRICT sums, GLOBAL float* RESTRICT anchors, DepthPlan plan) {
  const int pixel = own_index();
  if (pixel >= plan.width * plan.height) return;
  if (sparse[pixel] == 0.0f) {
    sums[pixel] = fallback_sums(filled[pixel]);
    anchors[pixel] = 0.0f;
    return;
  }
  const int x = pixel % plan.width;
  const int y = pixel / plan.width;
  const DepthSample own = {(float)x, (float)y, filled[pixel], guide[pixel]};
  const int left = clamp_int(x / plan.cell_side - kCellRadius, 0, plan.cells_across - 1);
  const int right = clamp_int(x / plan.cell_side + kCellRadius, 0, plan.cells_across - 1);
  const int top = clamp_int(y / plan.cell_side - kCellRadius, 0, plan.cells_down - 1);
  const int bottom = clamp_int(y / plan.cell_side + kCellRadius, 0, plan.cells_down - 1);
  const int rounds = is_surrounded(sparse + pixel, plan, x, y) ? 0 : kFitRounds;
  Cover cover = {0.0f, 0.0f, 0.0f, 0.0f};
  Point slope = make_point(0.0f, 0.0f);
  for (int round = 0; round < rounds; ++round) {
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
  const float trust = sample_trust(cover, plan);
  sums[pixel] = sample_sums(own, slope, trust, plan.spacing);
  anchors[pixel] = trust > 0.5f ? sparse[pixel] : 0.0f;
}

// Each link is to the pixel before, if there is one.
KERNEL(kDepthThreads)
depth_link(GLOBAL const unsigned* RESTRICT guide, GLOBAL const float* RESTRICT gaps,
           GLOBAL float* RESTRICT links, DepthPlan plan) {
  const int pixel = own_index();
  const int area = plan.width * plan.height;
  if (pixel >= area) return;
  const float spacing = local_spacing(gaps[pixel], plan);
  UNROLL for (int is_vertical = 0; is_vertical < 2; ++is_vertical) {
    const int is_first = is_vertical ? pixel < plan.width : pixel % plan.width == 0;
    const int before = is_first ? pixel : pixel - (is_vertical ? plan.width : 1);
    const float edge = edge_cost(color_contrast(guide[pixel], guide[before]), spacing, plan);
    UNROLL for (int round = 0; round < kSpreadRounds; ++round) {
      links[link_plane(round, is_vertical) * area + pixel] =
          link_strength(distance_cost(spacing), edge, round, is_vertical);
    }
  }
}

// A block smooths one row or column there and back. The recurrence is linear, so the line is cut into
// segments that run at once: each first finds what it hands on and how much it lets through, and then runs
// again from what the segments before it hand on. Eight adjacent threads have a pixel's eight channels.
KERNEL(kDepthThreads)
depth_spread(GLOBAL float* RESTRICT sums, GLOBAL const float* RESTRICT links, int first_link, int length,
             int pixel_step, int line_step) {
  SHARED float handed_on[kDepthThreads];
  SHARED float let_through[kDepthThreads];
  const int channel = THREAD % kSumChannels;
  const int share = (length + kLineSegments - 1) / kLineSegments;
  const int begin = clamp_int(THREAD / kSumChannels * share, 0, length);
  const int end = clamp_int(begin + share, 0, length);
  for (int is_back = 0; is_back < 2; ++is_back) {
    const int step = is_back ? -pixel_step : pixel_step;
    const int start = BLOCK_X * line_step + (is_back ? length - 1 : 0) * pixel_step;
    const int to_link = first_link + (is_back ? pixel_step : 0);
    float carried = 0.0f;
    float through = 1.0f;
    for (int i = begin; i < end; ++i) {
      const int pixel = start + i * step;
      const float link = i == 0 ? 0.0f : links[to_link + pixel];
      carried = link * carried + (1.0f - link) * sums[pixel * kSumChannels + channel];
      through *= link;
    }
    handed_on[THREAD] = carried;
    let_through[THREAD] = through;
    BARRIER();
    carried = 0.0f;
    for (int i = channel; i < (begin < end ? THREAD : 0); i += kSumChannels)
      carried = let_through[i] * carried + handed_on[i];
    for (int i = begin; i < end; ++i) {
      const int pixel = start + i * step;
      const float link = i == 0 ? 0.0f : links[to_link + pixel];
      carried = link * carried + (1.0f - link) * sums[pixel * kSumChannels + channel];
      sums[pixel * kSumChannels + channel] = carried;
    }
    BARRIER();
  }
}

KERNEL(kDepthThreads)
depth_resolve(GLOBAL const PlaneSums* RESTRICT sums, GLOBAL const float* RESTRICT anchors,
              GLOBAL const float* RESTRICT gaps, GLOBAL float* RESTRICT depth, GLOBAL float* RESTRICT doubt,
              GLOBAL float* RESTRICT freedom, GLOBAL float* RESTRICT confidence, DepthPlan plan) {
  const int pixel = own_index();
  if (pixel >= plan.width * plan.height) return;
  const int y = pixel / plan.width;
  const PlaneSums own = sums[pixel];
  const DepthEstimate estimate =
      resolve_sums(&own, (float)(pixel % plan.width), (float)y, anchors[pixel], gaps[pixel], plan);
  depth[pixel] = estimate.depth;
  doubt[pixel] = estimate.doubt;
  freedom[pixel] = estimate.freedom;
  confidence[pixel] = estimate.confidence;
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
