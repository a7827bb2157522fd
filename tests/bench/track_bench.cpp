#include <fmt/core.h>

#include <opencv2/video/tracking.hpp>

#include "app/operators.h"
#include "core/base/memory_source.h"
#include "core/base/rgb_frame.h"
#include "core/base/thread_pool.h"
#include "core/ops/track/compute/track_stage.h"
#include "core/sample/moving_texture.h"
#include "core/sample/scene.h"
#include "tests/bench/bench.h"

namespace phaselens::bench {
namespace {

constexpr Size kPicture{640, 480};
constexpr int kFrames = 21;
constexpr int kRounds = 9;

const std::vector<Frame>& scene_frames() {
  static const std::vector<Frame> frames = [] {
    const Scene scene({.size = kPicture});
    ThreadPool pool;
    std::vector<Frame> rendered;
    for (int index = 0; index < kFrames; ++index) {
      Image<Rgb> picture(kPicture);
      scene.render(index, picture.view(), pool);
      rendered.push_back(rgb_frame(std::move(picture)));
    }
    return rendered;
  }();
  return frames;
}

// The whole pipeline with its profiling, on frames that are decoded already.
Work our_tracking(TrackMethod method, int points, int threads,
                  const std::vector<Frame>& frames = scene_frames()) {
  const std::shared_ptr<Backend> backend = machine_devices().open("cpu");
  return [=, source = MemorySource(frames), queries = scattered_queries(kPicture, points, 40)]() mutable {
    Recorder recorder;
    track_queries(source, *backend, queries, {0, kFrames}, {method}, {}, recorder,
                  {.threads = threads, .prefetch = 0});
  };
}

// Like ours, it follows every point forwards and only those not yet lost back again.
Work opencv_tracking(int points, int threads) {
  std::vector<cv::Mat> frames;
  for (const Frame& frame : scene_frames()) {
    frames.emplace_back(frame.y.height, frame.y.width, CV_8U, const_cast<std::uint8_t*>(frame.y.data));
  }
  std::vector<cv::Point2f> queries;
  for (const Query& query : scattered_queries(kPicture, points, 40))
    queries.emplace_back(query.at.x, query.at.y);
  return [=] {
    cv::setNumThreads(threads);
    std::vector<cv::Point2f> here = queries, there, checked, back;
    std::vector<std::uint8_t> found, lost(queries.size());
    for (int frame = 1; frame < kFrames; ++frame) {
      cv::calcOpticalFlowPyrLK(frames[frame - 1], frames[frame], here, there, found, cv::noArray(), {21, 21},
                               3);
      checked.clear();
      for (std::size_t i = 0; i < here.size(); ++i) {
        if (!lost[i]) checked.push_back(there[i]);
      }
      cv::calcOpticalFlowPyrLK(frames[frame], frames[frame - 1], checked, back, found, cv::noArray(),
                               {21, 21}, 3);
      for (std::size_t i = 0, next = 0; i < here.size(); ++i) {
        if (!lost[i]) lost[i] = cv::norm(back[next++] - here[i]) > 1;
      }
      here = there;
    }
  };
}

const Benchmark kFast("track fast, per frame at 640x480", [] {
  for (const int threads : {1, available_cores()}) {
    for (const int points : {24, 1024}) {
      const auto ms =
          race({our_tracking(TrackMethod::fast, points, threads), opencv_tracking(points, threads)}, kRounds);
      print_row(fmt::format("{} points, {} thread(s)", points, threads), ms[0] / (kFrames - 1),
                "OpenCV LK, there and back", ms[1] / (kFrames - 1),
                fmt::format("{:.1f}x faster", ms[1] / ms[0]), "2x");
    }
  }
});

// The worst case: the points' surroundings vanish after the first frame, and are searched for from then on.
std::vector<Frame> frames_that_hide_everything() {
  std::vector<Frame> frames = MovingTexture{kPicture}.frames(kFrames);
  frames.front() = scene_frames().front();
  return frames;
}

void race_yardstick(const std::string& what, const Work& tracking, const std::string& target) {
  const auto ms = race({tracking, yardstick()}, kRounds);
  const double frame_ms = ms[0] / (kFrames - 1);
  print_row(what, frame_ms, "one yardstick", ms[1], fmt::format("{:.3f} yardsticks", frame_ms / ms[1]),
            target);
}

const Benchmark kRobust("track robust, per frame at 640x480", [] {
  constexpr TrackMethod kMethod = TrackMethod::robust;
  race_yardstick("64 points, 1 thread", our_tracking(kMethod, 64, 1), "0.5");
  race_yardstick("64 points, all hidden, 1 thread",
                 our_tracking(kMethod, 64, 1, frames_that_hide_everything()), "");
  race_yardstick("1024 points, 1 thread", our_tracking(kMethod, 1024, 1), "");
});

}  // namespace
}  // namespace phaselens::bench
