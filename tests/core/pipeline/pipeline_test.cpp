#include "core/pipeline/pipeline.h"

#include <algorithm>
#include <numeric>

#include "app/operators.h"
#include "core/base/memory_source.h"
#include "core/base/thread_pool.h"
#include "core/ops/track/compute/track_stage.h"
#include "core/pipeline/frame_cache.h"
#include "core/sample/moving_texture.h"
#include "tests/support/expect_error.h"

namespace phaselens {
namespace {

// Behaves like a video with a keyframe every 100 frames, and counts the cost and what is held.
class CountingSource final : public FrameSource {
 public:
  explicit CountingSource(int frames) : info_{"counting", {64, 48}, frames, 1, 200} {}

  const ClipInfo& info() const override { return info_; }
  int entry_point(int index) const override { return index / 100 * 100; }

  Frame read(int index, const std::stop_token& /*stop*/) override {
    if (index == fails_at) throw Error("frame is broken");
    decoded += index + 1 - (index < next_ ? entry_point(index) : std::max(next_, entry_point(index)));
    next_ = index + 1;
    Frame frame = picture_;
    frame.index = index;
    most_held = std::max(most_held, picture_.owner.use_count());
    return frame;
  }

  int fails_at = -1;
  int decoded = 0;
  long most_held = 0;

 private:
  ClipInfo info_;
  Frame picture_ = MovingTexture{info_.size}.frame(0);
  int next_ = 0;
};

Profile run(FrameSource& source, const std::vector<Query>& queries, const RunOptions& options = {},
            const PipelineParams& params = {}) {
  Recorder recorder;
  track_queries(source, *machine_devices().open("cpu"), queries, source.info().all_frames(), {}, options,
                recorder, params);
  return recorder.finish();
}

std::vector<int> frames_of(const Profile& profile) {
  std::vector<int> frames(profile.steps.size());
  std::ranges::transform(profile.steps, frames.begin(), &Step::frame);
  return frames;
}

TEST(Pipeline, GoesForwardsFromTheFirstQueryThenBackwardsFromTheLast) {
  for (const int prefetch : {0, 1, 4}) {
    CountingSource source(5);
    EXPECT_EQ(frames_of(run(source, {{"a", {3, 9, 9}}, {"b", {2, 9, 9}}}, {}, {.prefetch = prefetch})),
              (std::vector{2, 3, 4, 3, 2, 1, 0}));
    EXPECT_EQ(frames_of(run(source, {{"a", {0, 9, 9}}}, {}, {.prefetch = prefetch})),
              (std::vector{0, 1, 2, 3, 4}));
  }
}

TEST(Pipeline, GoingBackwardsHoldsFewFramesAndDecodesEachAboutTwice) {
  CountingSource source(1500);
  EXPECT_EQ(run(source, {{"a", {1499, 9, 9}}}).steps.size(), 1501U);
  EXPECT_LT(source.most_held, FrameCache(source).capacity() + 12);
  EXPECT_LT(source.decoded, 2 * 1500);
}

TEST(Pipeline, StopsAtTheNextStepWhenCancelled) {
  CountingSource source(100'000);
  const std::stop_source stop;
  int steps = 0;
  const RunOptions options{.stop = stop.get_token(), .on_step = [&](int done, int total) {
                             EXPECT_EQ(total, 100'000);
                             steps = done;
                             if (steps == 7) stop.request_stop();
                           }};
  EXPECT_THROW(run(source, {{"a", {0, 9, 9}}}, options), Cancelled);
  EXPECT_EQ(steps, 7);
  EXPECT_LT(source.decoded, 20);
}

TEST(Pipeline, PassesOnWhatTheDecoderThrows) {
  CountingSource source(20);
  source.fails_at = 11;
  EXPECT_TRUE(test::fails_with([&] { run(source, {{"a", {0, 9, 9}}}); }, {"frame is broken"}));
}

TEST(Pipeline, PacedPlaybackIsNeverAheadOfTheClip) {
  CountingSource source(21);
  const Profile profile = run(source, {}, {.paced = true, .at_least = {0, 21}});
  EXPECT_GE(profile.steps.back().end - profile.steps.front().start, 100'000'000);
}

TEST(FrameCache, SteppingBackDecodesABlockOnce) {
  CountingSource source(300);
  FrameCache cache(source);
  for (int frame = 150; frame >= 100; --frame) EXPECT_EQ(cache.read_backwards(frame, 0, {}).index, frame);
  EXPECT_EQ(source.decoded, 51);
  for (int frame = 0; frame < 300; ++frame) cache.read(frame, {});
  EXPECT_EQ(cache.size(), cache.capacity());
}

TEST(DeviceChoice, AutoPrefersGpusAndANameNeverFallsBack) {
  std::vector<DeviceInfo> devices{
      {"cpu", "CPU"}, {"cuda", "CUDA", true, false, "no driver"}, {"opencl:0", "PoCL"}};
  EXPECT_EQ(choose_device("auto", devices).id, "cpu");
  EXPECT_EQ(choose_device("opencl", devices).id, "opencl:0");
  EXPECT_TRUE(test::fails_with([&] { choose_device("cuda:0", devices); }, {"cuda:0", "no driver"}));
  EXPECT_TRUE(test::fails_with([&] { choose_device("opencl:1", devices); }, {"opencl:1", "no such device"}));
  devices.push_back({"opencl:1", "Radeon", true});
  EXPECT_EQ(choose_device("auto", devices).id, "opencl:1");
  devices.push_back({"cuda:1", "GeForce", true});
  EXPECT_EQ(choose_device("auto", devices).id, "cuda:1");
}

TEST(Settings, RefuseWhatTheDeclarationDoesNotAllow) {
  Settings settings(pipeline_spec());
  EXPECT_TRUE(
      test::fails_with([&] { settings.set("prefetch", "2.5"); }, {"prefetch", "whole number", "0 to 256"}));
  EXPECT_TRUE(test::fails_with([&] { settings.set("staging", "fast"); }, {"pinned, pageable"}));
  EXPECT_EQ(settings, Settings(pipeline_spec()));
  EXPECT_EQ(settings.set("prefetch", "9").integer("prefetch"), 9);
}

TEST(ThreadPool, CoversEachIndexOnceInEveryLoop) {
  ThreadPool pool(4);
  std::vector<int> visits(1003);
  for (int loop = 0; loop < 500; ++loop) {
    pool.for_ranges(1003, 1 + loop % 90, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) ++visits[i];
    });
  }
  EXPECT_EQ(visits, std::vector(1003, 500));
}

}  // namespace
}  // namespace phaselens
