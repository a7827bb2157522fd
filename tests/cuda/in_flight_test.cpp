#include <gtest/gtest.h>

#include <numeric>

#include "core/base/memory_source.h"
#include "core/ops/filter/compute/filter_stage.h"
#include "core/pipeline/pipeline.h"
#include "tests/support/devices.h"
#include "tests/support/expect_error.h"
#include "tests/support/small_scene.h"

namespace phaselens::test {
namespace {

class FramesInFlight : public OnEachDevice {
 protected:
  SmallScene::Result run(const std::vector<std::string>& stages, int in_flight, const char* prefetch = "4") {
    phaselens::Setup setup = scene_.setup(GetParam(), stages);
    setup.pipeline.set("in-flight", std::to_string(in_flight)).set("prefetch", prefetch);
    return scene_.run(setup);
  }

  SmallScene scene_;
};
RUN_ON_DEVICES(FramesInFlight, "opencl", "cuda");

TEST_P(FramesInFlight, ChangeNoResult) {
  for (const std::vector<std::string>& stages :
       {std::vector<std::string>{"track fast", "filter bilateral", "depth fast", "preprocess", "sparse"},
        {"track robust", "filter lattice", "depth guided"}}) {
    const SmallScene::Result one = run(stages, 1);
    for (const auto& [in_flight, prefetch] : {std::pair(2, "4"), {3, "0"}, {8, "1"}}) {
      const SmallScene::Result several = run(stages, in_flight, prefetch);
      EXPECT_EQ(several.tracks, one.tracks) << in_flight;
      EXPECT_TRUE(several.files == one.files) << in_flight;
      ASSERT_EQ(several.reports.size(), one.reports.size());
      for (std::size_t i = 0; i < one.reports.size(); ++i) {
        EXPECT_EQ(several.reports[i].lines, one.reports[i].lines);
        EXPECT_EQ(several.reports[i].per_frame, one.reports[i].per_frame);
      }
    }
  }
}

TEST_P(FramesInFlight, LaunchTheNextFrameBeforeWaitingForThisOne) {
  for (const int in_flight : {1, 2}) {
    const Profile profile = run({"filter"}, in_flight).profile;
    int launched_ahead = 0;
    for (const Span& span : profile.spans) {
      if (span.action == Action::launch_kernel && span.start < profile.steps[span.step].start)
        ++launched_ahead;
    }
    EXPECT_EQ(launched_ahead, in_flight == 1 ? 0 : SmallScene::kFrames - 1);
  }
}

TEST_P(FramesInFlight, KeepEachStepsWorkItsOwnAndTheSharesWhole) {
  const std::vector<std::string> stages{"filter", "sparse"};
  const Analysis one(run(stages, 1).profile);
  const Analysis three(run(stages, 3).profile);
  ASSERT_EQ(three.timings().size(), one.timings().size());
  for (std::size_t step = 1; step < one.timings().size(); ++step) {
    const StepTiming& timing = three.timings()[step];
    EXPECT_EQ(std::reduce(timing.wall.values.begin(), timing.wall.values.end()), timing.step.wall());
    EXPECT_EQ(timing.upload_bytes, one.timings()[step].upload_bytes);
    EXPECT_EQ(timing.download_bytes, one.timings()[step].download_bytes);
    EXPECT_EQ(timing.symptoms.device_kernels, one.timings()[step].symptoms.device_kernels);
    EXPECT_EQ(timing.busy[Phase::setup], 0);
  }
}

TEST_P(FramesInFlight, LiveChartsAgreeWithTheReport) {
  const Profile profile = run({"filter", "sparse"}, 4).profile;
  // Spans come in the order they were recorded, and a step just after the last of its own.
  Analysis live;
  auto next = profile.spans.begin();
  for (int step = 0; step < std::ssize(profile.steps); ++step) {
    const auto end =
        std::max(next, std::find_if(profile.spans.rbegin(), profile.spans.rend(), [&](const Span& span) {
                         return span.step == step;
                       }).base());
    live.add({profile.device, profile.timer_floor, {profile.steps[step]}, {next, end}},
             step + 1 == std::ssize(profile.steps));
    next = end;
  }
  const Analysis whole(profile);
  for (std::size_t step = 0; step < profile.steps.size(); ++step)
    EXPECT_EQ(live.timings().at(step).wall, whole.timings()[step].wall) << step;
}

TEST_P(FramesInFlight, SayWhenAStageCannotHaveThem) {
  phaselens::Setup setup = scene_.setup(GetParam(), {"sparse"});
  setup.pipeline.set("in-flight", "2");
  setup.stages[0].set("mask-sync", "host");
  EXPECT_TRUE(mentions(scene_.run(setup).reports.at(0).warnings.at(0), {"Only one frame", "must wait"}));
}

TEST_P(FramesInFlight, AreStagedOffTheDrivingThread) {
  for (const Span& span : run({"filter"}, 1).profile.spans) {
    if (span.name.text() != "stage frame") continue;
    EXPECT_EQ(span.lane_kind, span.step == 0 ? LaneKind::driver : LaneKind::worker) << span.step;
  }
}

// A pool that holds a roomy device buffer gives it out beside a staging buffer that only just fits.
TEST_P(FramesInFlight, MayGrowAndShrink) {
  std::vector<Frame> frames;
  for (const int side : {40, 52, 30, 24, 31, 38, 44, 50, 56, 20, 57, 70, 33, 71}) {
    frames.push_back(MovingTexture{{side, side}}.frame(0));
    frames.back().index = static_cast<int>(frames.size()) - 1;
  }
  const auto filter_all = [&](Backend& backend, int in_flight) {
    std::vector<std::vector<float>> results;
    FilterStage stage({.sigma_color = 30}, {0, static_cast<int>(frames.size())},
                      {[](const Frame& frame) { return FilterInput{raster_of(frame)}; }, true, true},
                      [&](int, const FilterInput&, const FilterResult& result) {
                        results.push_back(to_floats(result.pixels));
                      });
    MemorySource source(frames);
    Recorder recorder;
    run_pipeline(source, backend, std::array<Stage*, 1>{&stage}, {}, recorder, {.in_flight = in_flight});
    return results;
  };
  const auto expected = filter_all(*machine_devices().open("cpu"), 1);
  for (const int in_flight : {1, 3, 1}) {
    const auto results = filter_all(*backend_, in_flight);
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
      ASSERT_EQ(results.at(frame).size(), expected[frame].size());
      EXPECT_TRUE(std::ranges::equal(results[frame], expected[frame], [](float a, float b) {
        return std::abs(a - b) < 0.5F;
      })) << frame;
    }
  }
}

}  // namespace
}  // namespace phaselens::test
