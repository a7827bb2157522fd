#include <atomic>
#include <latch>
#include <numeric>
#include <thread>

#include "core/base/threaded_source.h"
#include "core/media/child_threads.h"
#include "core/media/clip.h"
#include "core/media/picture_costs.h"
#include "core/pipeline/prefetcher.h"
#include "core/profile/decode_cpu_time.h"
#include "core/sample/moving_texture.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"

namespace phaselens {
namespace {

constexpr Nanoseconds kWork = 2'000'000;

TEST(ChildThreads, AreThoseThatTheCallStartsWhateverTheirNames) {
  std::latch may_start(1);
  std::latch has_started(1);
  std::latch have_worked(3);
  std::latch may_end(1);
  const auto work = [&] {
    pthread_setname_np(pthread_self(), "renamed");
    while (own_cpu_time() < kWork) {
    }
    have_worked.count_down();
    may_end.wait();
  };
  const std::jthread stranger([&] {
    may_start.wait();
    const std::jthread strangers_child(work);
    has_started.count_down();
  });
  std::vector<std::jthread> own;
  ChildThreads children([&] {
    own.emplace_back(work);
    may_start.count_down();
    has_started.wait();
    own.emplace_back(work);
  });
  have_worked.wait();
  const std::vector<Nanoseconds> first = children.take_cpu_times();
  const std::vector<Nanoseconds> second = children.take_cpu_times();
  may_end.count_down();

  ASSERT_EQ(first.size(), 2);
  ASSERT_EQ(second.size(), 2);
  for (const int thread : {0, 1}) {
    EXPECT_GE(first[thread], kWork);
    EXPECT_LT(second[thread], first[thread]);
  }
}

TEST(PictureCosts, TheHeadStartOfFrameThreadsGoesToTheLastPictures) {
  PictureCosts costs(true);
  EXPECT_EQ(costs.next_picture({20, 50, 10}, false), 50);
  EXPECT_EQ(costs.next_picture({1, 2, 3}, false), 6);
  EXPECT_EQ(costs.next_picture({0, 4, 0}, true), 24);
  EXPECT_EQ(costs.next_picture({0, 0, 0}, true), 10);
  EXPECT_EQ(costs.next_picture({0, 0, 0}, true), 0);
}

TEST(PictureCosts, AJumpDropsTheHeadStartAndOtherThreadsHaveNone) {
  PictureCosts costs(true);
  costs.next_picture({20, 50, 10}, false);
  costs.restart();
  EXPECT_EQ(costs.next_picture({7, 0, 0}, false), 7);
  EXPECT_EQ(costs.next_picture({0, 0, 0}, true), 0);
  EXPECT_EQ(PictureCosts(false).next_picture({20, 50, 10}, false), 80);
}

std::vector<Span> cpu_spans_of(FrameSource& source, int prefetch) {
  Recorder recorder;
  {
    Prefetcher frames(source, {.frames = source.info().all_frames()}, prefetch, recorder);
    for (int frame = 0; frame < source.info().frames; ++frame)
      recorder.complete_step(frames.take({}).frame.index);
  }
  std::vector<Span> spans = recorder.finish().spans;
  std::erase_if(spans, [](const Span& span) { return !is_decode_cpu_time(span); });
  return spans;
}

constexpr Nanoseconds kDay = 86'400'000'000'000;

// Its threads work on frame i for i + 1 days, and its caller only waits.
class SlowSource final : public ThreadedSource {
 public:
  const ClipInfo& info() const override { return info_; }
  Frame read(int index, const std::stop_token& /*stop*/) override {
    work_ = {(index + 1) * kDay, kDay};
    return MovingTexture{info_.size}.frame(index);
  }
  std::optional<ThreadedWork> take_threaded_work() override { return work_; }

 private:
  ClipInfo info_{"slow", {16, 16}, 3};
  ThreadedWork work_;
};

TEST(DecodeCpuTime, IsTheThreadsWorkWithoutTheWaitOnLanesThatDoNotOverlap) {
  for (const int prefetch : {0, 4}) {
    SlowSource source;
    const std::vector<Span> spans = cpu_spans_of(source, prefetch);
    ASSERT_EQ(spans.size(), 3);
    for (int step = 0; step < 3; ++step) {
      EXPECT_EQ(spans[step].step, step);
      EXPECT_EQ(spans[step].duration(), (step + 1) * kDay);
      EXPECT_EQ(spans[step].lane_kind, LaneKind::worker);
      EXPECT_NE(spans[step].lane, spans[(step + 1) % 3].lane);
    }
  }
}

TEST(DecodeCpuTime, IsThereOnlyWhenFfmpegHasThreads) {
  const test::TempFolder folder;
  test::ffmpeg("-f lavfi -i testsrc2=s=160x120:d=0.4 {}", {folder / "clip.mp4"});
  const auto clip = open_clip(folder / "clip.mp4");
  EXPECT_TRUE(cpu_spans_of(*clip->make_reader(1), 4).empty());
  EXPECT_EQ(std::ssize(cpu_spans_of(*clip->make_reader(3), 4)), clip->info().frames);
}

}  // namespace
}  // namespace phaselens
