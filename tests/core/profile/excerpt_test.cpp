#include "core/profile/excerpt.h"

#include <gtest/gtest.h>

#include "core/profile/kernel_table.h"
#include "tests/support/spans.h"

namespace phaselens::test {
namespace {

// Each step's kernel starts in the window of the step before, as with frames in flight.
Profile overlapped_run() {
  Profile profile;
  profile.steps = steps_ending_at({100, 200, 300, 400, 500});
  for (int step = 0; step < 5; ++step) {
    const Nanoseconds start = 100 * step;
    profile.spans.push_back(
        on_device(Phase::kernel, std::max<Nanoseconds>(0, start - 20), start + 10 * (step + 1), step));
    profile.spans.push_back(on_host(Phase::sync, start, start + 60, step));
  }
  return profile;
}

TEST(Excerpt, HasItsStepsAsTheWholeRunHasThemAndOnlyTheirKernels) {
  const Profile whole = overlapped_run();
  const std::vector<StepTiming> all = Analysis(whole).timings();
  const Excerpt part = take_excerpt(whole, {199, 300});
  ASSERT_EQ(part.timings.size(), 2U);
  for (const int step : {1, 2}) {
    EXPECT_EQ(part.timings[step - 1].step, all[step].step);
    EXPECT_EQ(part.timings[step - 1].wall, all[step].wall);
    EXPECT_EQ(part.timings[step - 1].busy, all[step].busy);
  }
  EXPECT_EQ(part.summary.totals.kernel_count, 2);
  EXPECT_EQ(tabulate_kernels(part.profile).at(0).count, 2);
  EXPECT_DOUBLE_EQ(part.summary.kernels.at(0).total_ms, to_milliseconds(40 + 50));
  EXPECT_EQ(part.summary.caveats.back(),
            "These times are of frames 1 to 2 only. Any results are of the whole run.");
  EXPECT_EQ(take_excerpt(whole, {500, 600}).summary.frames, 0);
}

TEST(Excerpt, ARangeIsMeasuredToItsVeryEnds) {
  const RangeStatistics range = measure_range(overlapped_run(), {110, 190});
  EXPECT_EQ(range.wall[Phase::kernel], 10 + 10);
  EXPECT_EQ(range.wall[Phase::sync], 40);
  EXPECT_EQ(range.wall[Phase::host], 20);
  EXPECT_EQ(range.device_busy, 20);
  EXPECT_EQ(range.kernels, 2);
  EXPECT_EQ(range.spans, 3);
}

}  // namespace
}  // namespace phaselens::test
