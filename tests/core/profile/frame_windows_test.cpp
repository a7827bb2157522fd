#include "core/profile/frame_windows.h"

#include <gtest/gtest.h>

#include <utility>

#include "core/profile/comparison.h"
#include "tests/support/spans.h"

namespace phaselens::test {
namespace {

constexpr Nanoseconds kMs = 1'000'000;

// Two windows of four frames. A frame takes 2 ms of its own; each window a run, and the first 20 ms of setup
// too.
Profile two_windows(Nanoseconds run) {
  Profile profile;
  std::vector<Nanoseconds> ends;
  Nanoseconds now = 0;
  for (int step = 0; step < 8; ++step) {
    const auto add = [&](Phase phase, Label name, Nanoseconds time) {
      profile.spans.push_back(make_span({"host"}, {phase, "model", name}, step, now, now + time));
      now += time;
    };
    add(Phase::decode, "decode", kMs);
    add(Phase::host, kHoldFrame, kMs);
    if (step == 3) add(Phase::setup, "warm up", 20 * kMs);
    if (step % 4 == 3) {
      add(Phase::kernel, "MatMul", run);
      add(Phase::host, kReadWindowResults, 4 * kMs);
    }
    ends.push_back(now);
  }
  profile.steps = steps_ending_at(ends);
  return profile;
}

TEST(FrameWindows, ARunIsSpreadOverItsFramesAndItsSetupGoesToTheFirst) {
  const Profile profile = two_windows(400 * kMs);
  const Analysis analysis(profile);
  Nanoseconds end = 0;
  for (const StepTiming& timing : analysis.timings()) {
    EXPECT_EQ(timing.step.start, std::exchange(end, timing.step.end));
    EXPECT_EQ(timing.step.wall(), (timing.step.warmup ? 123 : 103) * kMs);
    EXPECT_EQ(timing.wall[Phase::kernel], 100 * kMs);
    EXPECT_EQ(timing.busy[Phase::kernel], 100 * kMs);
    EXPECT_EQ(timing.by_stage.at(0).wall, timing.wall);
  }
  EXPECT_EQ(end, profile.steps.back().end);
  EXPECT_EQ(analysis.summary().caveats, std::vector{std::string(kSpreadWindowsCaveat)});
}

TEST(FrameWindows, ARunThatIsFollowedLiveEndsWithTheSameTimings) {
  const Profile profile = two_windows(400 * kMs);
  Analysis live;
  for (int step = 0; step < 8; ++step) {
    Profile piece = profile;
    piece.steps = {profile.steps[step]};
    std::erase_if(piece.spans, [&](const Span& span) { return span.step != step; });
    live.add(piece, step == 7);
    EXPECT_EQ(live.timings().size() % 4, 0);
  }
  EXPECT_EQ(live.timings(), Analysis(profile).timings());
}

TEST(FrameWindows, AHeavierNetworkComparesAsSlower) {
  const Comparison comparison = compare_runs(two_windows(400 * kMs), two_windows(800 * kMs));
  EXPECT_NEAR(comparison.frame.after_ms, 203, 1e-9);
  EXPECT_NEAR(comparison.kernels.at(0).before_ms, 100, 1e-9);
  EXPECT_NEAR(comparison.kernels.at(0).after_ms, 200, 1e-9);
}

}  // namespace
}  // namespace phaselens::test
