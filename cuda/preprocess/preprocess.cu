#include "core/ops/preprocess/compute/preprocess_rules.h"
#include "cuda/runtime/dialect.h"

// In every kernel here a thread makes one pixel: blocks run along a row, and the grid's rows down the
// picture.

DEVICE_FN int column_of_thread() { return BLOCK_X * kPreprocessThreads + THREAD; }

DEVICE_FN float sample_between(GLOBAL const uchar* plane, int width, Tap column, Tap row) {
  GLOBAL const uchar* upper = plane + row.near * width;
  GLOBAL const uchar* lower = plane + row.far * width;
  const float above =
      (float)upper[column.near] + (float)(upper[column.far] - upper[column.near]) * column.weight;
  const float below =
      (float)lower[column.near] + (float)(lower[column.far] - lower[column.near]) * column.weight;
  return above + (below - above) * row.weight;
}

DEVICE_FN Color color_between(GLOBAL const uchar* planes, PreprocessPlan plan, ColorRule rule, int is_rgb,
                              int shift_x, int shift_y, Tap column, Tap row) {
  const int chroma_width = (plan.source_width + shift_x) >> shift_x;
  GLOBAL const uchar* u = planes + plan.source_width * plan.source_height;
  GLOBAL const uchar* v = u + chroma_width * ((plan.source_height + shift_y) >> shift_y);
  const Tap chroma_column = subsampled_tap(column, shift_x);
  const Tap chroma_row = subsampled_tap(row, shift_y);
  const Color stored = {sample_between(planes, plan.source_width, column, row),
                        sample_between(u, chroma_width, chroma_column, chroma_row),
                        sample_between(v, chroma_width, chroma_column, chroma_row)};
  if (is_rgb) return stored;
  return yuv_to_color(rule, stored.r, stored.g, stored.b);
}

DEVICE_FN void store_normalised(GLOBAL float* tensor, PreprocessPlan plan, int crop, int x, int y,
                                Color color) {
  tensor[tensor_index(plan, crop, 0, x, y)] = color.r * plan.gain.r + plan.bias.r;
  tensor[tensor_index(plan, crop, 1, x, y)] = color.g * plan.gain.g + plan.bias.g;
  tensor[tensor_index(plan, crop, 2, x, y)] = color.b * plan.gain.b + plan.bias.b;
}

// From the frame's planes, YUV or RGB, to the tensor. Each resized pixel is made once, for all the crops that
// hold it.
KERNEL(kPreprocessThreads)
preprocess_fused(GLOBAL const uchar* RESTRICT planes, GLOBAL float* RESTRICT tensor, PreprocessPlan plan,
                 ColorRule rule, int is_rgb, int shift_x, int shift_y) {
  if (column_of_thread() >= spanned_width(plan)) return;
  const int x = plan.left + column_of_thread();
  const int y = plan.top + BLOCK_Y;
  const Color color = color_between(planes, plan, rule, is_rgb, shift_x, shift_y,
                                    linear_tap(x, plan.resized_width, plan.source_width),
                                    linear_tap(y, plan.resized_height, plan.source_height));
  for (int crop = 0; crop < plan.crops; ++crop) {
    const int inside_x = x - crop_left(plan, crop);
    const int inside_y = y - crop_top(plan, crop);
    if (inside_x >= 0 && inside_x < plan.crop_width && inside_y >= 0 && inside_y < plan.crop_height) {
      store_normalised(tensor, plan, crop, inside_x, inside_y, color);
    }
  }
}

// The same in four steps. Between them are three 8-bit planes, R, G and B, one after another.

DEVICE_FN uchar to_byte(float value) { return (uchar)(value + 0.5f); }

KERNEL(kPreprocessThreads)
convert_color(GLOBAL const uchar* RESTRICT planes, GLOBAL uchar* RESTRICT converted, PreprocessPlan plan,
              ColorRule rule, int shift_x, int shift_y) {
  const int x = column_of_thread();
  if (x >= plan.source_width) return;
  const int area = plan.source_width * plan.source_height;
  const int chroma_width = (plan.source_width + shift_x) >> shift_x;
  const int chroma_area = chroma_width * ((plan.source_height + shift_y) >> shift_y);
  const int pixel = BLOCK_Y * plan.source_width + x;
  const int chroma = area + (BLOCK_Y >> shift_y) * chroma_width + (x >> shift_x);
  const Color color =
      yuv_to_color(rule, (float)planes[pixel], (float)planes[chroma], (float)planes[chroma + chroma_area]);
  converted[pixel] = to_byte(color.r);
  converted[pixel + area] = to_byte(color.g);
  converted[pixel + 2 * area] = to_byte(color.b);
}

KERNEL(kPreprocessThreads)
resize(GLOBAL const uchar* RESTRICT converted, GLOBAL uchar* RESTRICT resized, PreprocessPlan plan) {
  const int x = column_of_thread();
  if (x >= plan.resized_width) return;
  const Tap column = linear_tap(x, plan.resized_width, plan.source_width);
  const Tap row = linear_tap(BLOCK_Y, plan.resized_height, plan.source_height);
  UNROLL for (int channel = 0; channel < 3; ++channel) {
    resized[(channel * plan.resized_height + BLOCK_Y) * plan.resized_width + x] = to_byte(sample_between(
        converted + channel * plan.source_width * plan.source_height, plan.source_width, column, row));
  }
}

KERNEL(kPreprocessThreads)
crop(GLOBAL const uchar* RESTRICT resized, GLOBAL uchar* RESTRICT cropped, PreprocessPlan plan) {
  const int x = column_of_thread();
  if (x >= plan.crop_width) return;
  for (int which = 0; which < plan.crops; ++which) {
    UNROLL for (int channel = 0; channel < 3; ++channel) {
      cropped[((which * 3 + channel) * plan.crop_height + BLOCK_Y) * plan.crop_width + x] =
          resized[(channel * plan.resized_height + crop_top(plan, which) + BLOCK_Y) * plan.resized_width +
                  crop_left(plan, which) + x];
    }
  }
}

KERNEL(kPreprocessThreads)
normalise(GLOBAL const uchar* RESTRICT cropped, GLOBAL float* RESTRICT tensor, PreprocessPlan plan) {
  const int x = column_of_thread();
  if (x >= plan.crop_width) return;
  const int area = plan.crop_width * plan.crop_height;
  for (int which = 0; which < plan.crops; ++which) {
    GLOBAL const uchar* pixel = cropped + which * 3 * area + BLOCK_Y * plan.crop_width + x;
    const Color color = {(float)pixel[0], (float)pixel[area], (float)pixel[2 * area]};
    store_normalised(tensor, plan, which, x, BLOCK_Y, color);
  }
}
