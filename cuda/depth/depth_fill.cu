#include "cuda/depth/depth_layout.h"
#include "cuda/depth/depth_lookup.cuh"

// The fast method, and the pyramid from which both methods fill holes.

enum {
  kGrownWidth = kDepthTileWidth + 2 * kShrink,
  kGrownHeight = kDepthTileHeight + 2 * kShrink,
  kSampleWidth = kGrownWidth + 2 * kGrowX,
  kSampleHeight = kGrownHeight + 2 * kGrowY,
  kFilledWidth = kDepthTileWidth + 2 * kBlurX,
  kFilledHeight = kDepthTileHeight + 2 * kBlurY,
};

// A block closes one tile, from the samples to the pyramid's first level.
KERNEL(kDepthThreads)
depth_close(GLOBAL const SampleWord* RESTRICT packed, GLOBAL float* RESTRICT inverse, int width, int height) {
  SHARED float samples[kSampleHeight * kSampleWidth];
  SHARED float columns[kGrownHeight * kSampleWidth];
  SHARED float grown[kGrownHeight * kGrownWidth];
  if (width == 0) return;
  const int left = BLOCK_X * kDepthTileWidth - kShrink;
  const int top = BLOCK_Y * kDepthTileHeight - kShrink;
  for (int i = THREAD; i < kSampleHeight * kSampleWidth; i += kDepthThreads) {
    const int x = clamp_int(left - kGrowX + i % kSampleWidth, 0, width - 1);
    const int y = clamp_int(top - kGrowY + i / kSampleWidth, 0, height - 1);
    samples[i] = missing_as_far(sample_at(samples_of(packed, width, height), y * width + x));
  }
  BARRIER();
  for (int i = THREAD; i < kGrownHeight * kSampleWidth; i += kDepthThreads) {
    float nearest = samples[i];
    UNROLL for (int k = 1; k <= 2 * kGrowY; ++k) nearest = lesser(nearest, samples[i + k * kSampleWidth]);
    columns[i] = nearest;
  }
  BARRIER();
  for (int i = THREAD; i < kGrownHeight * kGrownWidth; i += kDepthThreads) {
    const int x = clamp_int(left + i % kGrownWidth, 0, width - 1) - left;
    const int y = clamp_int(top + i / kGrownWidth, 0, height - 1) - top;
    float nearest = columns[y * kSampleWidth + x];
    UNROLL for (int k = 1; k <= 2 * kGrowX; ++k) nearest = lesser(nearest, columns[y * kSampleWidth + x + k]);
    grown[i] = far_as_missing(nearest);
  }
  BARRIER();
  for (int i = THREAD; i < kDepthTileHeight * kDepthTileWidth; i += kDepthThreads) {
    const int x = kShrink + i % kDepthTileWidth;
    const int y = kShrink + i / kDepthTileWidth;
    float farthest = 0.0f;
    UNROLL for (int down = -kShrink; down <= kShrink; ++down) {
      UNROLL for (int right = -kShrink; right <= kShrink; ++right) {
        farthest = greater(farthest, grown[(y + down) * kGrownWidth + x + right]);
      }
    }
    if (left + x < width && top + y < height)
      inverse[(top + y) * width + left + x] = grown[y * kGrownWidth + x] > 0.0f ? 1.0f / farthest : 0.0f;
  }
  BARRIER();
}

// `pixel` is in the level above `fine`.
DEVICE_FN void shrink_pixel(GLOBAL float* inverse, FillLevel fine, int pixel) {
  const FillLevel coarse = coarser_level(fine);
  const int x = 2 * (pixel % coarse.width);
  const int y = 2 * (pixel / coarse.width);
  GLOBAL const float* first = inverse + fine.offset + y * fine.width + x;
  const int right = x + 1 < fine.width ? 1 : 0;
  const int down = y + 1 < fine.height ? fine.width : 0;
  inverse[coarse.offset + pixel] = mean_of_present(first[0], first[right], first[down], first[down + right]);
}

DEVICE_FN void grow_pixel(GLOBAL float* inverse, GLOBAL float* gaps, FillLevel fine, int pixel) {
  float gap = (float)fine.side;
  if (inverse[fine.offset + pixel] == 0.0f) {
    inverse[fine.offset + pixel] = enlarged(inverse, fine, pixel % fine.width, pixel / fine.width);
    gap = enlarged(gaps, fine, pixel % fine.width, pixel / fine.width);
  }
  gaps[fine.offset + pixel] = gap;
}

KERNEL(kDepthThreads)
depth_shrink(GLOBAL float* inverse, FillLevel fine) {
  const int pixel = BLOCK_X * kDepthThreads + THREAD;
  if (pixel < level_area(coarser_level(fine))) shrink_pixel(inverse, fine, pixel);
}

KERNEL(kDepthThreads)
depth_grow(GLOBAL float* inverse, GLOBAL float* gaps, FillLevel fine) {
  const int pixel = BLOCK_X * kDepthThreads + THREAD;
  if (pixel < level_area(fine)) grow_pixel(inverse, gaps, fine, pixel);
}

// One block goes from `first` up to the single pixel that is `climb` levels above, and fills on its way back.
KERNEL(kDepthThreads)
depth_fill_small_levels(GLOBAL float* inverse, GLOBAL float* gaps, FillLevel first, int climb) {
  for (int step = 0; step <= 2 * climb; ++step) {
    FillLevel level = first;
    for (int i = step <= climb ? step : 2 * climb - step; i > 0; --i) level = coarser_level(level);
    const int count = level_area(step < climb ? coarser_level(level) : level);
    for (int pixel = THREAD; pixel < count; pixel += kDepthThreads) {
      if (step < climb) {
        shrink_pixel(inverse, level, pixel);
      } else if (step == climb) {
        gaps[level.offset] = (float)level.side;
      } else {
        grow_pixel(inverse, gaps, level, pixel);
      }
    }
    BARRIER();
  }
}

// A block fills one tile of the first level, blurs it and turns it into depth.
KERNEL(kDepthThreads)
depth_blur(GLOBAL const SampleWord* RESTRICT packed, GLOBAL const float* RESTRICT inverse,
           GLOBAL const float* RESTRICT gaps, GLOBAL float* RESTRICT depth, GLOBAL float* RESTRICT confidence,
           FillLevel level, int with_confidence) {
  SHARED float filled[kFilledHeight * kFilledWidth];
  SHARED float across[kFilledHeight * kDepthTileWidth];
  if (level.width == 0) return;
  const int left = BLOCK_X * kDepthTileWidth;
  const int top = BLOCK_Y * kDepthTileHeight;
  for (int i = THREAD; i < kFilledHeight * kFilledWidth; i += kDepthThreads) {
    const int x = clamp_int(left - kBlurX + i % kFilledWidth, 0, level.width - 1);
    const int y = clamp_int(top - kBlurY + i / kFilledWidth, 0, level.height - 1);
    const float own = inverse[y * level.width + x];
    filled[i] = own > 0.0f ? own : enlarged(inverse, level, x, y);
  }
  BARRIER();
  for (int i = THREAD; i < kFilledHeight * kDepthTileWidth; i += kDepthThreads) {
    const int middle = i / kDepthTileWidth * kFilledWidth + i % kDepthTileWidth + kBlurX;
    float sum = 0.0f;
    UNROLL for (int k = -kBlurX; k <= kBlurX; ++k) sum += blur_weight(k, kBlurX) * filled[middle + k];
    across[i] = sum;
  }
  BARRIER();
  for (int i = THREAD; i < kDepthTileHeight * kDepthTileWidth; i += kDepthThreads) {
    const int x = left + i % kDepthTileWidth;
    const int y = top + i / kDepthTileWidth;
    if (x >= level.width || y >= level.height) continue;
    float sum = 0.0f;
    UNROLL for (int k = -kBlurY; k <= kBlurY; ++k) {
      sum += blur_weight(k, kBlurY) * across[i + (k + kBlurY) * kDepthTileWidth];
    }
    const int pixel = y * level.width + x;
    depth[pixel] = prefer_sample(1.0f / sum, sample_at(samples_of(packed, level.width, level.height), pixel));
    if (with_confidence)
      confidence[pixel] = nearness(inverse[pixel] > 0.0f ? 1.0f : enlarged(gaps, level, x, y), 0.0f);
  }
  BARRIER();
}
