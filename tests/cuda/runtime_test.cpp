#include <map>

#include "app/operators.h"
#include "core/base/memory_source.h"
#include "core/ops/track/compute/track_stage.h"
#include "core/profile/summary.h"
#include "core/sample/moving_texture.h"
#include "cuda/device_backend.h"
#include "cuda/runtime/buffer_pool.h"
#include "tests/support/devices.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"
#include "tests/support/watched_device.h"

namespace phaselens {
namespace {

const MovingTexture kTexture{{160, 120}};

Profile track(Backend& backend, int points, bool pinned = true) {
  MemorySource source(kTexture.frames(12));
  Recorder recorder;
  track_queries(source, backend, scattered_queries(kTexture.size, points, 20), {0, 12}, {TrackMethod::fast},
                {}, recorder, {.pinned_staging = pinned});
  return recorder.finish();
}

class DeviceTiming : public test::OnEachDevice {};
RUN_ON_DEVICES(DeviceTiming, "opencl", "cuda");

TEST_P(DeviceTiming, EveryWarmStepMeasuresAllFourPhasesAndNoSetup) {
  for (const bool pinned : {true, false}) {
    const Analysis analysis(track(*backend_, 5, pinned));
    for (const StepTiming& timing : std::span(analysis.timings()).subspan(1)) {
      for (const Phase phase : kMainPhases) EXPECT_GT(timing.busy[phase], 0) << phase_name(phase);
      EXPECT_EQ(timing.busy[Phase::setup], 0);
      EXPECT_EQ(timing.upload_bytes, 160 * 120);
      EXPECT_EQ(timing.download_bytes, 5 * 16);
      EXPECT_GT(timing.launch_only, 0);
      EXPECT_GE(timing.synchronized, timing.device_events);
    }
  }
}

TEST_P(DeviceTiming, DeviceWorkFollowsItsLaunchAndEndsWithinItsStep) {
  const Profile profile = track(*backend_, 5);
  std::map<std::uint64_t, const Span*> launches;
  for (const Span& span : profile.spans) {
    if (span.correlation != 0 && span.clock == Clock::host) launches[span.correlation] = &span;
  }
  for (const Span& span : profile.spans) {
    if (span.clock != Clock::device_events) continue;
    EXPECT_GE(span.start, launches.at(span.correlation)->start);
    EXPECT_LE(span.end, profile.steps.at(span.step).end);
    launches.erase(span.correlation);
  }
  EXPECT_TRUE(launches.empty());
}

TEST(DeviceRuntime, AnotherPointCountCompilesNothingAndARepeatAllocatesNothing) {
  test::DeviceWatch watch;
  const auto backend = make_device_backend(test::watched_opencl_device(watch), machine_devices().methods());
  track(*backend, 3);
  const int loads = watch.loads;
  track(*backend, 1500);
  EXPECT_EQ(watch.loads, loads);
  const int allocations = watch.allocations;
  for (const Span& span : track(*backend, 1500).spans) EXPECT_FALSE(span.name.text().starts_with("compile"));
  EXPECT_EQ(watch.allocations, allocations);
}

TEST(DeviceRuntime, AFailureAnywhereEndsTheRunAndLeaksNothing) {
  test::DeviceWatch watch;
  auto backend = make_device_backend(test::watched_opencl_device(watch), machine_devices().methods());
  for (const int calls : {0, 2, 5, 9, 14, 30, 31, 32, 33}) {
    watch.calls_until_failure = calls;
    EXPECT_TRUE(test::fails_with([&] { track(*backend, 4); }, {"injected"})) << calls;
  }
  watch.calls_until_failure = -1;
  EXPECT_EQ(track(*backend, 4).steps.size(), 12U);
  backend.reset();
  EXPECT_EQ(watch.live_buffers, 0);
}

TEST(BufferPool, ReusesOnlyWhatFitsAndIsOfTheSameKind) {
  test::DeviceWatch watch;
  const auto device = test::watched_opencl_device(watch);
  BufferPool pool(*device);
  pool.allocate(MemoryKind::device, 100'000);
  EXPECT_EQ(pool.reuse(MemoryKind::pinned, 100'000).size(), 0U);
  EXPECT_EQ(pool.reuse(MemoryKind::device, 100'001).size(), 0U);
  EXPECT_EQ(pool.reuse(MemoryKind::device, 100).size(), 0U);
  const Buffer taken = pool.reuse(MemoryKind::device, 90'000);
  EXPECT_EQ(taken.size(), 100'000U);
  EXPECT_EQ(pool.reuse(MemoryKind::device, 90'000).size(), 0U);
}

TEST(SelfTest, PassesOnEveryAvailableDevice) {
  const test::Finished selftest = test::run({test::built_program("phaselens-selftest")});
  EXPECT_EQ(selftest.status, 0) << selftest.out;
  EXPECT_TRUE(test::mentions(selftest.out, {"cpu: ", "opencl:0: ", "event times", "B/s up", "until done",
                                            "; floor ", "ran in a check", " 0 wrong"}));
}

TEST(SelfTest, KernelsAreCleanUnderOclgrind) {
  if (test::run({"sh", "-c", "command -v oclgrind"}).status != 0) GTEST_SKIP() << "Oclgrind is not installed";
  const test::Finished checked =
      test::run({"oclgrind", "--data-races", "--uniform-writes", "--check-api",
                 test::built_program("phaselens-selftest"), "--device", "opencl", "--small"});
  EXPECT_EQ(checked.status, 0) << checked.out;
  EXPECT_TRUE(test::mentions(checked.out, {"Oclgrind", "ran in a check", " 0 wrong"}));
  EXPECT_EQ(checked.err, "");
}

TEST(SelfTest, IsSmallAndNeedsOnlyTheCLibrary) {
  const std::string program = test::built_program("phaselens-selftest");
  EXPECT_LT(test::read_file(program).size(), 40'000'000U);
  std::istringstream lines(test::run({"readelf", "-d", program}).out);
  int needed = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.find("(NEEDED)") == std::string::npos) continue;
    ++needed;
    EXPECT_TRUE(line.find("[libc.") != line.npos || line.find("[libm.") != line.npos ||
                line.find("[ld-") != line.npos)
        << line;
  }
  EXPECT_GT(needed, 0);
}

}  // namespace
}  // namespace phaselens
