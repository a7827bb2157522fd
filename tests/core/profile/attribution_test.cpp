#include "core/profile/attribution.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/profile/decode_cpu_time.h"
#include "core/profile/summary.h"
#include "tests/support/spans.h"

namespace phaselens {
namespace {

using enum Phase;
using test::on_device;
using test::on_host;
using test::on_worker;
using test::steps_ending_at;

// In the order decode, transfer, kernel, sync, setup, host, idle.
using Shares = std::array<Nanoseconds, 7>;

TEST(Attribution, KernelsWinOverCopiesAndCopiesOverTheHost) {
  const std::vector spans{on_host(decode, 0, 10),    on_device(transfer, 12, 30), on_device(kernel, 20, 60),
                          on_device(kernel, 50, 70), on_host(sync, 25, 80),       on_device(transfer, 70, 74),
                          on_worker(decode, 0, 95),  on_host(idle, 90, 96)};
  const StepTiming timing = attribute(spans, steps_ending_at({100})).front();
  EXPECT_EQ(timing.wall.values, (Shares{10, 12, 50, 6, 0, 16, 6}));
  EXPECT_EQ(timing.busy.values, (Shares{95, 22, 50, 55, 0, 0, 6}));
}

TEST(Attribution, TheDecodersCpuTimeStandsForItsCallsInBusyTimeAndTakesNoWallShare) {
  const Lane worker{"worker", LaneKind::worker};
  const Activity input{decode, kDecodeCpuTime.stage, "decode"};
  const std::vector spans{make_span({"host"}, input, 0, 0, 30), make_span(worker, input, 0, 0, 20),
                          on_worker(decode, 20, 27), make_span(worker, kDecodeCpuTime, 0, 0, 300),
                          on_host(kernel, 30, 90)};
  const StepTiming timing = attribute(spans, steps_ending_at({100})).front();
  EXPECT_EQ(timing.busy[decode], 307);
  EXPECT_EQ(timing.wall.values, (Shares{30, 0, 60, 0, 0, 10, 0}));
  EXPECT_EQ(timing.symptoms.host_work, 30);
}

TEST(Attribution, TheInnermostHostSpanOwnsItsTime) {
  const std::vector spans{on_host(setup, 0, 50), on_host(sync, 0, 10), on_host(decode, 20, 30)};
  EXPECT_EQ(attribute(spans, steps_ending_at({50})).front().wall.values, (Shares{10, 0, 0, 10, 30, 0, 0}));
}

TEST(Attribution, WallShareGoesByWindowAndBusyTimeByOwner) {
  Span upload = on_device(transfer, 30, 55, 1, Action::upload);
  upload.bytes = 4096;
  const std::vector timings =
      attribute(std::vector{on_device(kernel, 0, 40), upload}, steps_ending_at({50, 100}));
  EXPECT_EQ(timings[0].wall[transfer], 10);
  EXPECT_EQ(timings[1].wall[transfer], 5);
  EXPECT_EQ(timings[0].busy[transfer], 0);
  EXPECT_EQ(timings[1].busy[transfer], 25);
  EXPECT_EQ(timings[0].upload_bytes, 0);
  EXPECT_EQ(timings[1].upload_bytes, 4096);
}

TEST(Attribution, TheThreeClocksReadTheSameKernelDifferently) {
  const std::vector spans{on_host(host, 5, 8, 0, Action::launch_copy),
                          on_host(host, 10, 12, 0, Action::launch_kernel), on_device(kernel, 15, 75),
                          on_host(sync, 20, 80)};
  const StepTiming timing = attribute(spans, steps_ending_at({100})).front();
  EXPECT_EQ(timing.launch_only, 2);
  EXPECT_EQ(timing.launch, 5);
  EXPECT_EQ(timing.device_events, 60);
  EXPECT_EQ(timing.synchronized, 70);
}

TEST(Attribution, TheSynchronisedClockLeavesOutTimeThatFinishedWorkLayWaiting) {
  const std::vector spans{on_host(host, 10, 12, 0, Action::launch_kernel), on_device(kernel, 15, 20),
                          on_host(host, 12, 90, 1), on_host(sync, 90, 93)};
  EXPECT_EQ(attribute(spans, steps_ending_at({100})).front().synchronized, 13);
}

constexpr int kHorizon = 120;

Profile random_profile() {
  Profile profile;
  std::vector<Nanoseconds> ends(*rc::gen::inRange(1, 7));
  for (Nanoseconds& end : ends) end = *rc::gen::resize(100, rc::gen::inRange(0, kHorizon));
  std::ranges::sort(ends);
  profile.steps = steps_ending_at(ends);
  for (int left = *rc::gen::inRange(0, 40); left > 0; --left) {
    const auto pick = [](int below) { return *rc::gen::resize(100, rc::gen::inRange(0, below)); };
    const int start = pick(kHorizon);
    profile.spans.push_back(test::span_on(static_cast<LaneKind>(pick(3)), static_cast<Phase>(pick(7)), start,
                                          start + pick(40), pick(static_cast<int>(ends.size())),
                                          Action::other));
  }
  return profile;
}

// The definition, instant by instant.
Phase owner_of(const std::vector<Span>& spans, Nanoseconds instant) {
  const Span* innermost = nullptr;
  bool is_copying = false;
  const auto depth = [](const Span& span) { return std::tuple(span.start, -span.end, span.phase); };
  for (const Span& span : spans) {
    if (instant < span.start || instant >= span.end) continue;
    if (span.phase == kernel) return kernel;
    is_copying = is_copying || span.phase == transfer;
    if (span.lane_kind == LaneKind::driver && (innermost == nullptr || depth(span) > depth(*innermost)))
      innermost = &span;
  }
  if (is_copying) return transfer;
  return innermost != nullptr ? innermost->phase : host;
}

RC_GTEST_PROP(Attribution, MatchesTheDefinitionOnAnySpans, ()) {
  const Profile profile = random_profile();
  for (const StepTiming& timing : attribute(profile.spans, profile.steps)) {
    PerPhase<Nanoseconds> wall;
    PerPhase<Nanoseconds> busy;
    for (Nanoseconds instant = 0; instant < 2 * kHorizon; ++instant) {
      if (instant >= timing.step.start && instant < timing.step.end) ++wall[owner_of(profile.spans, instant)];
      for (const Phase phase : kPhases) {
        busy[phase] += std::ranges::any_of(profile.spans, [&](const Span& span) {
          return span.phase == phase && span.step == timing.step.number && span.start <= instant &&
                 instant < span.end;
        });
      }
    }
    RC_ASSERT(timing.wall.values == wall.values);
    RC_ASSERT(timing.busy.values == busy.values);
    RC_ASSERT(std::accumulate(wall.values.begin(), wall.values.end(), Nanoseconds{0}) == timing.step.wall());
  }
}

RC_GTEST_PROP(Attribution, FollowingARunLiveGivesTheFiguresOfTheWhole, ()) {
  const Profile profile = random_profile();
  Analysis live;
  std::vector<Span> unseen = profile.spans;
  for (const Step& step : profile.steps) {
    // As late as a recorder may: by the end of its step, or of the step after the one it began in.
    const bool is_last = &step == &profile.steps.back();
    const auto due = std::ranges::partition(unseen, [&](const Span& span) {
      return !is_last && span.step > step.number && span.start >= step.start;
    });
    live.add({{}, 0, {step}, {due.begin(), due.end()}}, is_last);
    unseen.erase(due.begin(), due.end());
  }
  const Analysis whole(profile);
  RC_ASSERT((live.timings() == whole.timings()));
  RC_ASSERT(std::abs(live.summary().totals.device_busy_ms - whole.summary().totals.device_busy_ms) < 1e-12);
}

}  // namespace
}  // namespace phaselens
