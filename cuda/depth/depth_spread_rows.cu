#include "core/ops/depth/compute/spread_rules.h"
#include "cuda/depth/depth_layout.h"
#include "cuda/depth/depth_lookup.cuh"
#include "cuda/depth/sweep.cuh"

// Spreading along rows, with a block for each. The first round makes the sums and the last turns them into
// depth, so they cross memory only on their way to the columns and back.
//
// A thread sweeps a run of adjacent pixels. Work on single pixels is dealt out thread by thread instead,
// which keeps its loads and stores coalesced, and passes through shared memory.

enum {
  kStagedSize = kRowWindow + kRowWindow / 32 + 1,
  kGroupRuns = 16,
  kGroups = kDepthThreads / kGroupRuns,
};

// The padding puts the runs of a warp on different banks.
DEVICE_FN int staged_at(int i) { return i + i / 32; }

typedef struct __attribute__((aligned(32))) {
  float at[kRowRun];
} Run;

// What a run, or a group of runs, does to the sums that pass along it.
typedef struct {
  float handed_on[kSumPlanes];
  float let_through;
} Passage;

// The block's row.
typedef struct {
  DepthPlan plan;
  int y;
  Samples samples;
  GLOBAL const SampleFit* fits;
  GLOBAL const unsigned* guide;
  GLOBAL const float* gaps;
  GLOBAL float* sums;
} Row;

DEVICE_FN int pixel_of(Row row, int x) { return row.y * row.plan.width + x; }

// In sums, and in links.
DEVICE_FN size_t place_of(Row row, int plane, int x) {
  return place_in_strips(row.plan.width, row.plan.height, plane, x, row.y);
}

DEVICE_FN float from_pyramid(Row row, GLOBAL const float* pyramid, int x) {
  return enlarged(pyramid, picture_level(row.plan.width, row.plan.height), x, row.y);
}

DEVICE_FN float gap_at(Row row, int x) {
  return has_sample(row.samples, pixel_of(row, x)) ? 1.0f : from_pyramid(row, row.gaps, x);
}

// To the pixel before, if there is one.
DEVICE_FN float link_at(Row row, int x, float spacing, int round, int is_vertical) {
  const int pixel = pixel_of(row, x);
  const int step = is_vertical ? (row.y > 0 ? row.plan.width : 0) : (x > 0 ? 1 : 0);
  const float edge = edge_cost(color_contrast(row.guide[pixel], row.guide[pixel - step]), spacing, row.plan);
  return step > 0 ? link_strength(distance_cost(spacing), edge, round, is_vertical) : 0.0f;
}

DEVICE_FN PlaneSums first_sums(Row row, int x, float filled) {
  if (filled > 0.0f) return fallback_sums(filled);
  const int index = samples_before(row.samples, pixel_of(row, x));
  const DepthSample sample = {(float)x, (float)row.y, invert_present(row.samples.metres[index]), 0};
  const SampleFit fit = row.fits[index];
  return sample_sums(sample, fit.slope, fit.trust, row.plan.spacing);
}

DEVICE_FN void set_sums(Run* runs, int i, PlaneSums sums) {
  runs[0].at[i] = sums.weight;
  runs[1].at[i] = sums.slope_x;
  runs[2].at[i] = sums.slope_y;
  runs[3].at[i] = sums.at_origin;
  runs[4].at[i] = sums.inverse;
  runs[5].at[i] = sums.depth;
}

DEVICE_FN PlaneSums sums_at(const Run* runs, int i) {
  const PlaneSums sums = {runs[0].at[i], runs[1].at[i], runs[2].at[i],
                          runs[3].at[i], runs[4].at[i], runs[5].at[i]};
  return sums;
}

DEVICE_FN void load_runs(Row row, int x, Run* runs) {
  UNROLL for (int plane = 0; plane < kSumPlanes; ++plane) {
    runs[plane] = *(GLOBAL const Run*)(row.sums + place_of(row, plane, x));
  }
}

DEVICE_FN void store_runs(Row row, int x, const Run* runs) {
  UNROLL for (int plane = 0; plane < kSumPlanes; ++plane) {
    *(GLOBAL Run*)(row.sums + place_of(row, plane, x)) = runs[plane];
  }
}

// Replaces what each run hands on with what it is handed. The runs are gathered in groups, as pixels are in
// runs, and a thread has one plane of a group. Gives what leaves the window.
DEVICE_FN float hand_along(SHARED_PTR Passage* runs, SHARED_PTR Passage* groups, int is_back, float carried) {
  const int plane = THREAD % kSumPlanes;
  const int group = THREAD / kSumPlanes;
  const int first = is_back ? kDepthThreads - 1 - group * kGroupRuns : group * kGroupRuns;
  const int step = is_back ? -1 : 1;
  if (group < kGroups) {
    float handed_on = 0.0f;
    float let_through = 1.0f;
    for (int i = 0; i < kGroupRuns; ++i) {
      SHARED_PTR const Passage* run = runs + first + i * step;
      handed_on = run->let_through * handed_on + run->handed_on[plane];
      let_through *= run->let_through;
    }
    groups[group].handed_on[plane] = handed_on;
    if (plane == 0) groups[group].let_through = let_through;
  }
  BARRIER();
  if (group < kGroups) {
    float incoming = 0.0f;
    for (int other = 0; other < kGroups; ++other) {
      if (other == group) incoming = carried;
      carried = groups[other].let_through * carried + groups[other].handed_on[plane];
    }
    for (int i = 0; i < kGroupRuns; ++i) {
      SHARED_PTR Passage* run = runs + first + i * step;
      const float outgoing = run->let_through * incoming + run->handed_on[plane];
      run->handed_on[plane] = incoming;
      incoming = outgoing;
    }
  }
  BARRIER();
  return carried;
}

// Sweeps a window one way. `length` is how much of the row is left from the window's start.
DEVICE_FN float sweep_window(Run* runs, SHARED_PTR const float* staged_links, int length, int is_back,
                             float carried, SHARED_PTR Passage* passages) {
  const int first = THREAD * kRowRun;
  SHARED_PTR Passage* own = passages + THREAD;
  float links[kRowRun + 1];
  if (first < length) {
    UNROLL for (int i = 0; i <= kRowRun; ++i) {
      links[i] = first + i < length ? staged_links[staged_at(first + i)] : 0.0f;
    }
    UNROLL for (int plane = 0; plane < kSumPlanes; ++plane) {
      own->handed_on[plane] = handed_on_by(runs[plane].at, links, kRowRun, is_back);
    }
    own->let_through = let_through_by(links, kRowRun, is_back);
  } else {
    UNROLL for (int plane = 0; plane < kSumPlanes; ++plane) own->handed_on[plane] = 0.0f;
    own->let_through = 0.0f;
  }
  BARRIER();
  carried = hand_along(passages, passages + kDepthThreads, is_back, carried);
  if (first < length) {
    UNROLL for (int plane = 0; plane < kSumPlanes; ++plane) {
      sweep_from(runs[plane].at, links, kRowRun, is_back, own->handed_on[plane]);
    }
  }
  return carried;
}

// Also leaves the links of both rounds along columns.
KERNEL(kDepthThreads)
depth_spread_first_rows(GLOBAL const SampleWord* RESTRICT packed, GLOBAL const SampleFit* RESTRICT fits,
                        GLOBAL const unsigned* RESTRICT guide, GLOBAL const float* RESTRICT gaps,
                        GLOBAL const float* RESTRICT inverse, GLOBAL float* RESTRICT sums,
                        GLOBAL float* RESTRICT column_links, DepthPlan plan) {
  SHARED float links[kStagedSize];
  SHARED float filled[kStagedSize];  // 0 at a sample
  SHARED Passage passages[kDepthThreads + kGroups];
  if (plan.width == 0) return;
  const Row row = {plan, BLOCK_X, samples_of(packed, plan.width, plan.height), fits, guide, gaps, sums};
  const int windows = (plan.width + kRowWindow - 1) / kRowWindow;
  const int first = THREAD * kRowRun;
  Run runs[kSumPlanes];
  float carried = 0.0f;
  for (int index = 0; index < 2 * windows; ++index) {
    const Visit visit = make_visit(index, windows);
    const int left = visit.window * kRowWindow;
    const int length = plan.width - left;
    for (int i = THREAD; visit.arrives && i < length && i <= kRowWindow; i += kDepthThreads) {
      const int x = left + i;
      const float spacing = local_spacing(gap_at(row, x), plan);
      links[staged_at(i)] = link_at(row, x, spacing, 0, 0);
      if (visit.is_back || i == kRowWindow) continue;
      filled[staged_at(i)] = has_sample(row.samples, pixel_of(row, x)) ? 0.0f : from_pyramid(row, inverse, x);
      UNROLL for (int round = 0; round < kSpreadRounds; ++round) {
        column_links[place_of(row, round, x)] = link_at(row, x, spacing, round, 1);
      }
    }
    BARRIER();
    if (visit.arrives && first < length) {
      if (visit.is_back) {
        load_runs(row, left + first, runs);
      } else {
        UNROLL for (int i = 0; i < kRowRun; ++i) {
          // Past the row's end any finite sums will do, since no link leads there.
          const float own = first + i < length ? filled[staged_at(first + i)] : 1.0f;
          set_sums(runs, i, first_sums(row, left + first + i, own));
        }
      }
    }
    carried = sweep_window(runs, links, length, visit.is_back, carried, passages);
    if (visit.leaves && first < length) store_runs(row, left + first, runs);
    BARRIER();
  }
}

KERNEL(kDepthThreads)
depth_spread_last_rows(GLOBAL const SampleWord* RESTRICT packed, GLOBAL const SampleFit* RESTRICT fits,
                       GLOBAL const unsigned* RESTRICT guide, GLOBAL const float* RESTRICT gaps,
                       GLOBAL float* RESTRICT sums, GLOBAL float* RESTRICT depth,
                       GLOBAL float* RESTRICT doubt, GLOBAL float* RESTRICT freedom,
                       GLOBAL float* RESTRICT confidence, DepthPlan plan, int with_confidence) {
  // Depths take the links' place once a window is done, to fit in the 32 KB that OpenCL promises.
  SHARED float links_or_depths[kStagedSize];
  SHARED float spreads[kStagedSize];
  SHARED Passage passages[kDepthThreads + kGroups];
  if (plan.width == 0) return;
  const Row row = {plan, BLOCK_X, samples_of(packed, plan.width, plan.height), fits, guide, gaps, sums};
  const int windows = (plan.width + kRowWindow - 1) / kRowWindow;
  const int first = THREAD * kRowRun;
  Run runs[kSumPlanes];
  float carried = 0.0f;
  for (int index = 0; index < 2 * windows; ++index) {
    const Visit visit = make_visit(index, windows);
    const int left = visit.window * kRowWindow;
    const int length = plan.width - left;
    for (int i = THREAD; visit.arrives && i < length && i <= kRowWindow; i += kDepthThreads) {
      const float spacing = local_spacing(gap_at(row, left + i), plan);
      links_or_depths[staged_at(i)] = link_at(row, left + i, spacing, kSpreadRounds - 1, 0);
    }
    BARRIER();
    // PoCL 3.1 garbles the runs if they are loaded before the barrier.
    if (visit.arrives && first < length) load_runs(row, left + first, runs);
    carried = sweep_window(runs, links_or_depths, length, visit.is_back, carried, passages);
    if (visit.leaves && first < length) {
      if (visit.is_back) {
        UNROLL for (int i = 0; i < kRowRun; ++i) {
          const PlaneSums own = sums_at(runs, i);
          const MixedDepth mixed = mixed_depth(&own, (float)(left + first + i), (float)row.y);
          links_or_depths[staged_at(first + i)] = mixed.depth;
          spreads[staged_at(first + i)] = mixed.spread;
        }
      } else {
        store_runs(row, left + first, runs);
      }
    }
    BARRIER();
    for (int i = THREAD; visit.is_back && i < length && i < kRowWindow; i += kDepthThreads) {
      const int pixel = pixel_of(row, left + i);
      float anchor = 0.0f;
      if (has_sample(row.samples, pixel)) {
        const int sample = samples_before(row.samples, pixel);
        anchor = anchor_of(row.samples.metres[sample], fits[sample].trust);
      }
      const MixedDepth mixed = {links_or_depths[staged_at(i)], spreads[staged_at(i)]};
      const DepthEstimate estimate = estimate_depth(mixed, anchor, gap_at(row, left + i), plan);
      depth[pixel] = estimate.depth;
      doubt[pixel] = estimate.doubt;
      freedom[pixel] = estimate.freedom;
      if (with_confidence) confidence[pixel] = estimate.confidence;
    }
    BARRIER();
  }
}
