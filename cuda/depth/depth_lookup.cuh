#pragma once

#include "core/ops/depth/compute/fill_rules.h"
#include "core/ops/depth/compute/sample_words.h"
#include "cuda/runtime/dialect.h"

// What is known of a pixel without a plane that holds it: its sample, and the pyramid above it.

#if !defined(__CUDACC__)
#define __popc popcount
#endif

typedef struct {
  GLOBAL const SampleWord* words;
  GLOBAL const float* metres;
} Samples;

DEVICE_FN Samples samples_of(GLOBAL const SampleWord* packed, int width, int height) {
  const Samples samples = {packed, (GLOBAL const float*)(packed + sample_word_count(width * height))};
  return samples;
}

DEVICE_FN unsigned bit_of(int pixel) { return 1u << (pixel & (kWordPixels - 1)); }

DEVICE_FN int has_sample(Samples samples, int pixel) {
  return (samples.words[pixel / kWordPixels].present & bit_of(pixel)) != 0;
}

// This is also the index of the pixel's own sample.
DEVICE_FN int samples_before(Samples samples, int pixel) {
  const SampleWord word = samples.words[pixel / kWordPixels];
  return word.samples_before + (int)__popc(word.present & (bit_of(pixel) - 1));
}

// 0 where there is none.
DEVICE_FN float sample_at(Samples samples, int pixel) {
  return has_sample(samples, pixel) ? samples.metres[samples_before(samples, pixel)] : 0.0f;
}

// A pixel of `fine`, as the level above has it.
DEVICE_FN float enlarged(GLOBAL const float* pyramid, FillLevel fine, int x, int y) {
  const FillLevel coarse = coarser_level(fine);
  GLOBAL const float* first = pyramid + coarse.offset + y / 2 * coarse.width;
  GLOBAL const float* second = pyramid + coarse.offset + second_parent(y, coarse.height) * coarse.width;
  const int beside = second_parent(x, coarse.width);
  return between_parents(between_parents(first[x / 2], second[x / 2]),
                         between_parents(first[beside], second[beside]));
}
