#pragma once

#include "core/base/portable.h"

// Sparse depth as it goes to a device: a bitmap of the pixels that have a sample, then the samples' depths in
// the same order, row by row. Any pixel's sample is found by counting bits, so no plane has to be cleared and
// scattered into, and a dense map grows by only a sixteenth.

PORTABLE_BEGIN

enum { kWordPixels = 32 };

typedef struct __attribute__((aligned(8))) {
  unsigned present;
  int samples_before;
} SampleWord;

// There is a word for the pixel after the last, at which a range may end.
PORTABLE_FN int sample_word_count(int area) { return area / kWordPixels + 1; }

PORTABLE_END
