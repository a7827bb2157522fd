#include "core/profile/comparison.h"

#include <gtest/gtest.h>

#include "tests/support/expect_error.h"
#include "tests/support/spans.h"

namespace phaselens {
namespace {

// Its frames grow to three times the cost of the first.
Profile run_of(int frames, double slowness, double contention = 0) {
  std::vector<Nanoseconds> ends;
  Nanoseconds now = 0;
  ends.reserve(frames);
  for (int frame = 0; frame < frames; ++frame)
    ends.push_back(now += static_cast<Nanoseconds>(slowness * 1e7 * (1 + 2.0 * frame / frames)));
  Profile profile{{}, 0, test::steps_ending_at(ends), {test::on_host(Phase::kernel, 0, now)}};
  const auto waiting = static_cast<Nanoseconds>(contention * static_cast<double>(now));
  profile.core_waits = {now, now - waiting, waiting};
  return profile;
}

TEST(FailSlower, NeedsTheWholeIntervalPastTheLimit) {
  EXPECT_TRUE(compare_runs(run_of(40, 1), run_of(40, 1.2)).change.is_slower_by(10));
  const Change near = compare_runs(run_of(40, 1), run_of(40, 1.12)).change;
  EXPECT_TRUE(near.is_measurable());
  EXPECT_FALSE(near.is_slower_by(10));
}

TEST(FailSlower, JudgesASingleFrameWithoutAnInterval) {
  const Change change = compare_runs(run_of(1, 1), run_of(1, 1.12)).change;
  EXPECT_FALSE(change.bounds);
  EXPECT_TRUE(change.is_slower_by(10));
  EXPECT_FALSE(change.is_slower_by(15));
}

TEST(FailSlower, AllowsForContentionButStillCatchesWhatItCannotExplain) {
  const Comparison disturbed = compare_runs(run_of(40, 1), run_of(40, 2.4, 0.5));
  EXPECT_FALSE(disturbed.change.is_slower_by(10));
  EXPECT_TRUE(test::mentions(disturbed.conclusion(), {"contended", "50% of the time after"}));
  EXPECT_FALSE(compare_runs(run_of(40, 2.4, 0.5), run_of(40, 1)).change.is_measurable());
  EXPECT_TRUE(compare_runs(run_of(40, 2, 0.5), run_of(40, 4, 0.5)).change.is_slower_by(10));
}

}  // namespace
}  // namespace phaselens
