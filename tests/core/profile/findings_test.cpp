#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "core/profile/summary.h"
#include "tests/support/expect_error.h"
#include "tests/support/spans.h"

namespace phaselens {
namespace {

using enum Phase;
using Ids = std::vector<std::string>;

constexpr Nanoseconds kMs = 1'000'000;

// Adds spans to one step of 10 ms, in milliseconds from its start.
struct StepSpans {
  std::vector<Span>& spans;
  Nanoseconds start;
  int step;

  Span& add(LaneKind lane, Phase phase, double from, double to, Action action) const {
    const auto at = [&](double ms) { return start + static_cast<Nanoseconds>(ms * kMs); };
    return spans.emplace_back(test::span_on(lane, phase, at(from), at(to), step, action));
  }
  Span& host(Phase phase, double from, double to, Action action = Action::other) const {
    return add(LaneKind::driver, phase, from, to, action);
  }
  Span& device(Phase phase, double from, double to, Action action = Action::other) const {
    return add(LaneKind::device, phase, from, to, action);
  }
};

// A warm-up and 100 warm frames.
struct Invented {
  std::function<void(const StepSpans&)> fill;
  int first_ms = 10;
  bool is_gpu = true;
  Origin origin = Origin::phaselens;
  std::function<void(Profile&)> amend = [](Profile&) {};

  std::vector<Finding> findings() const {
    std::vector<Nanoseconds> ends{first_ms * kMs};
    Profile profile;
    profile.device.is_gpu = is_gpu;
    profile.origin = origin;
    for (int step = 1; step <= 100; ++step) {
      fill({profile.spans, ends.back(), step});
      ends.push_back(ends.back() + 10 * kMs);
    }
    profile.steps = test::steps_ending_at(ends);
    amend(profile);
    const std::vector<Finding> found = Analysis(profile).summary().findings;
    for (const Finding& finding : found) EXPECT_NE(finding.fix, "") << finding.id;
    return found;
  }

  Ids ids() const {
    Ids all;
    for (const Finding& finding : findings()) all.push_back(finding.id);
    return all;
  }
};

void busy_kernel(const StepSpans& step) {
  step.device(kernel, 0.5, 9.5);
  step.host(sync, 0, 10);
}

// The first 7 ms go to something other than a kernel of 2.
Invented mostly(Phase phase, Action action = Action::other) {
  return {[=](const StepSpans& step) {
    phase == transfer ? step.device(phase, 0, 7, action) : step.host(phase, 0, 7, action);
    step.device(kernel, 7, 9.5);
  }};
}

TEST(Findings, WaitingForABusyKernelIsComputingAndNothingElse) {
  const std::vector<Finding> found = Invented{busy_kernel}.findings();
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].id, "kernel-bound");
  EXPECT_EQ(found[0].message,
            "Computing takes 90% of each frame (9.00 ms of 10.0 ms). \"kernel\" has 100% of the kernels' "
            "time, at 9.00 ms a call over the whole run.");
}

TEST(Findings, ComputingIsHeldAgainstItsFloorAndGetsTheRemediesOfItsOwnStage) {
  Invented run{[](const StepSpans& step) { step.device(kernel, 0, 9).bytes = 30'000'000; }};
  run.amend = [](Profile& profile) {
    profile.description = std::make_shared<RunDescription>(
        RunDescription{.input = "clip",
                       .remedies = {{"kernel-bound", "stage", "Use the fast method"},
                                    {"kernel-bound", "another", "Use less"},
                                    {"input-bound", "", "Decode ahead"},
                                    {"", "another", "Fuse it"}},
                       .memory_bytes_per_second = 1e10});
  };
  const Finding verdict = run.findings().at(0);
  EXPECT_TRUE(test::mentions(verdict.message, {"3.0 times its floor", "3.00 ms", "30 MB"}));
  EXPECT_TRUE(verdict.fix.ends_with(" To try: use the fast method; fuse it.")) << verdict.fix;
}

TEST(Findings, ContentionIsSaidAndLeadsWhenItIsLarge) {
  const auto waiting = [](Nanoseconds ms) {
    Invented run{busy_kernel};
    run.amend = [=](Profile& profile) { profile.core_waits = {1000 * kMs, (1000 - ms) * kMs, ms * kMs}; };
    return run.ids();
  };
  EXPECT_EQ(waiting(20), Ids{"kernel-bound"});
  EXPECT_EQ(waiting(100), (Ids{"kernel-bound", "contended"}));
  EXPECT_EQ(waiting(500), (Ids{"contended", "kernel-bound"}));
}

TEST(Findings, WhereverTheVerdictFlipsItSaysThatItIsTooCloseToCall) {
  Finding last;
  int flips = 0;
  for (int tenths = 11; tenths < 80; ++tenths) {
    const Finding verdict = Invented{[=](const StepSpans& step) {
                              step.host(decode, 0, tenths / 10.0);
                              step.device(kernel, tenths / 10.0, 10);
                            }}.findings()
                                .at(0);
    if (!last.id.empty() && verdict.id != last.id) {
      ++flips;
      EXPECT_EQ(verdict.too_close_to, last.id);
      EXPECT_EQ(last.too_close_to, verdict.id);
      EXPECT_TRUE(test::mentions(verdict.message, {"too close to call"}));
    }
    last = verdict;
  }
  EXPECT_EQ(flips, 1);
  EXPECT_EQ(last.too_close_to, "");
}

TEST(Findings, LookingForAGpuThatIsNotThereIsNoColdStart) {
  Invented run{busy_kernel, 170};
  EXPECT_EQ(run.ids(), (Ids{"kernel-bound", "cold-start"}));
  run.amend = [](Profile& profile) {
    profile.spans.push_back(test::on_host(setup, 0, 160 * kMs));
    profile.spans.back().name = kFruitlessSearch;
  };
  EXPECT_EQ(run.ids(), Ids{"kernel-bound"});
}

TEST(Findings, TheVerdictNamesThePhaseThatFillsTheFrame) {
  EXPECT_EQ(mostly(decode).ids(), Ids{"input-bound"});
  EXPECT_EQ(mostly(transfer).ids(), Ids{"transfer-bound"});
  EXPECT_EQ(mostly(sync).ids(), Ids{"sync-stall"});
  EXPECT_EQ(mostly(host).ids(), Ids{"host-bound"});
  EXPECT_EQ(mostly(setup).ids(), Ids{"allocation"});
  EXPECT_EQ(mostly(idle).ids().at(0), "kernel-bound");
}

TEST(Findings, ALargeCostOutranksComputingThatIsOnlyALittleLarger) {
  const auto verdict = [](double input_ms) {
    return Invented{[=](const StepSpans& step) {
             step.host(decode, 0, input_ms);
             step.device(kernel, input_ms, 10);
           }}
        .ids();
  };
  EXPECT_EQ(verdict(4), Ids{"input-bound"});
  EXPECT_EQ(verdict(2), (Ids{"kernel-bound", "input-bound"}));
  EXPECT_EQ(verdict(0.5), Ids{"kernel-bound"});
}

TEST(Findings, InputAndCopiesThatHideBehindKernelsCostNothing) {
  EXPECT_EQ(Invented{[](const StepSpans& step) {
              busy_kernel(step);
              step.add(LaneKind::worker, decode, 0, 9, Action::other);
              step.device(transfer, 1, 9, Action::upload).is_pageable = true;
            }}.ids()
                .at(0),
            "kernel-bound");
}

TEST(Findings, ColdStartLeadsOnlyWhenItDwarfsTheFrames) {
  EXPECT_EQ((Invented{busy_kernel, 3000}.ids()), (Ids{"cold-start", "kernel-bound"}));
  EXPECT_EQ((Invented{busy_kernel, 1500}.ids()), (Ids{"kernel-bound", "cold-start"}));
  EXPECT_EQ((Invented{busy_kernel, 200}.ids()), (Ids{"kernel-bound", "cold-start"}));
  EXPECT_EQ((Invented{busy_kernel, 30}.ids()), Ids{"kernel-bound"});
}

TEST(Findings, SettingUpNowAndThenIsRecompilingOrNothing) {
  const auto every_tenth = [](Action action) {
    return Invented{[=](const StepSpans& step) {
      if (step.step % 10 == 7) step.host(setup, 0, 8, action);
      step.device(kernel, step.step % 10 == 7 ? 8 : 0, 10);
    }};
  };
  const Finding again = every_tenth(Action::compile).findings().at(1);
  EXPECT_EQ(again.message, "Compiling again after the start takes 80.0 ms, in 10 frames.");
  EXPECT_EQ(again.id, "recompile");
  EXPECT_EQ(again.step, 7);
  EXPECT_EQ(every_tenth(Action::other).ids(), Ids{"kernel-bound"});
}

TEST(Findings, OnlyPageableCopiesAreCalledSo) {
  const auto copies = [](bool is_pageable) {
    return Invented{[=](const StepSpans& step) {
      step.device(transfer, 0, 0.8, Action::upload).is_pageable = is_pageable;
      step.device(kernel, 0.8, 10);
    }};
  };
  EXPECT_EQ(copies(true).ids(), (Ids{"kernel-bound", "pageable-copy"}));
  EXPECT_EQ(copies(false).ids(), Ids{"kernel-bound"});
}

TEST(Findings, ManyShortKernelsAreLaunchBoundOnlyOnAGpu) {
  Invented run{[](const StepSpans& step) {
    for (int i = 0; i < 50; ++i) step.device(kernel, 0.2 * i, 0.2 * i + 0.02);
  }};
  EXPECT_EQ(run.ids(), Ids{"launch-bound"});
  run.is_gpu = false;
  EXPECT_EQ(run.ids(), Ids{"host-bound"});
  EXPECT_EQ(mostly(host, Action::launch_kernel).ids(), Ids{"launch-bound"});
}

TEST(Findings, RoundTripsCostTheIdleTimeAfterEachWait) {
  const Finding stall = Invented{[](const StepSpans& step) {
                          for (int i = 0; i < 10; ++i) {
                            step.device(kernel, i, i + 0.5);
                            step.host(sync, i, i + 0.6);
                          }
                        }}.findings()
                            .at(0);
  EXPECT_EQ(stall.id, "sync-stall");
  EXPECT_NEAR(stall.at_stake_ms, 100 * (10 * 0.1 + 9 * 0.4), 0.01);
  EXPECT_TRUE(test::mentions(stall.message, {"9 round trips"}));
}

TEST(Findings, CommunicationCountsOnlyWhereNothingHidesIt) {
  const auto computing_until = [](double ms) {
    return Invented{[=](const StepSpans& step) {
                      step.device(kernel, 0, 10, Action::communicate);
                      step.device(kernel, 0, ms);
                    },
                    10, true, Origin::pytorch}
        .ids();
  };
  EXPECT_EQ(computing_until(3), Ids{"communication"});
  EXPECT_EQ(computing_until(10), Ids{"kernel-bound"});
}

TEST(Findings, AStopwatchMisleadsUnlessLaunchesBlock) {
  const auto launch_until = [](double ms) {
    return Invented{[=](const StepSpans& step) {
      step.host(host, 0, ms, Action::launch_kernel);
      step.device(kernel, 0.1, 8.1);
      step.host(sync, ms, 10);
    }};
  };
  const Finding timer = launch_until(0.1).findings().back();
  EXPECT_EQ(timer.id, "misleading-timer");
  EXPECT_TRUE(test::mentions(
      timer.message, {"100 µs (10000 frames/s)", "10.0 ms (100 frames/s)", "8.00 ms (125 frames/s)"}));
  EXPECT_EQ(std::ranges::count(launch_until(8.1).ids(), "misleading-timer"), 0);
}

TEST(Findings, OnlyATraceCanLackDeviceWork) {
  Invented run{[](const StepSpans& step) { step.host(kernel, 0, 10); }};
  EXPECT_EQ(run.ids(), Ids{"kernel-bound"});
  run.origin = Origin::onnx_runtime;
  EXPECT_EQ(run.ids(), (Ids{"no-device-work", "kernel-bound"}));
}

}  // namespace
}  // namespace phaselens
