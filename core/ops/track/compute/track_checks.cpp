#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/memory_source.h"
#include "core/base/text.h"
#include "core/ops/track/compute/features/feature_checks.h"
#include "core/ops/track/compute/pyramid.h"
#include "core/ops/track/compute/track_reference.h"
#include "core/ops/track/compute/track_stage.h"
#include "core/ops/track/track.h"
#include "core/sample/crossing_bar.h"

namespace phaselens {
namespace {

Outcome check_pyramid(Size size) {
  const Frame frame = MovingTexture{size}.frame(0);
  ThreadPool pool;
  Pyramid pyramid(size);
  pyramid.build(frame, pool);
  return check_pyramid_levels(frame, [&](std::size_t /*bytes*/) { return pyramid.level(1).data; });
}

std::vector<Track> track(Subject& device, std::vector<Frame> frames, std::span<const Query> queries,
                         TrackMethod method, Recorder& recorder) {
  MemorySource source(std::move(frames));
  return track_queries(source, *device.open_backend(), queries, source.info().all_frames(), {method}, {},
                       recorder);
}

// Sums are added in another order, which may also end the iteration one step of 0.01 pixels apart.
Outcome check_against_reference(Subject& device, Size size, int points) {
  constexpr float kTolerance = 0.03F;
  const std::vector<Frame> frames = MovingTexture{size, 3.3F, -2.6F}.frames(2);
  std::vector<Query> queries = scattered_queries(size, points, 6);
  queries.push_back({"corner", {0, 0, static_cast<float>(size.height)}});
  Recorder recorder;
  const std::vector<Track> tracks = track(device, frames, queries, TrackMethod::fast, recorder);
  float worst = 0;
  bool agree = true;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const TrackSample expected = reference_fast_step(frames[0], frames[1], queries[i].at.x, queries[i].at.y);
    const TrackSample& got = *tracks[i].at(1);
    const float distance = std::hypot(got.x - expected.x, got.y - expected.y);
    agree = agree && distance < kTolerance && std::abs(got.confidence - expected.confidence) < 2 * kTolerance;
    worst = std::max(worst, distance);
  }
  return {agree, fmt::format("at most {:.4f} px from the reference over {}", worst,
                             counted(std::ssize(queries), "point"))};
}

Outcome check_known_motion(Subject& device, Size size, int points, int frames) {
  constexpr float kTolerance = 0.25F;
  const MovingTexture texture{size};
  std::vector<Query> queries = scattered_queries(size, points, 10 + 2.0F * frames);
  // One starts midway, and so is tracked backwards too.
  queries.front().at.frame = frames / 2;
  Recorder recorder;
  const std::vector<Track> tracks =
      track(device, texture.frames(frames), queries, TrackMethod::fast, recorder);
  float worst = 0;
  bool agree = true;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    for (int frame = 0; frame < frames; ++frame) {
      const Anchor truth = texture.moved(queries[i].at, frame);
      const TrackSample& got = *tracks[i].at(frame);
      const float distance = std::hypot(got.x - truth.x, got.y - truth.y);
      agree = agree && got.visible && distance < kTolerance;
      worst = std::max(worst, distance);
    }
  }
  return {agree, fmt::format("at most {:.4f} px from the truth over {}", worst, counted(frames, "frame"))};
}

// Near the bar's edges either verdict is fair, so only frames clear of them count.
Outcome check_occlusion(Subject& device, const CrossingBar& scene, int points, int frames) {
  constexpr float kTolerance = 0.5F;
  constexpr float kEdge = 8;
  const std::vector<Query> queries = scattered_queries(scene.behind.size, points, 12 + 2.0F * frames);
  Recorder recorder;
  const std::vector<Track> tracks =
      track(device, scene.frames(frames), queries, TrackMethod::robust, recorder);
  float worst = 0;
  int wrong = 0;
  int returned = 0;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    bool was_covered = false;
    for (int frame = 0; frame < frames; ++frame) {
      const Anchor truth = scene.behind.moved(queries[i].at, frame);
      const float clearance = scene.clearance(truth);
      if (std::abs(clearance) < kEdge) continue;
      const TrackSample& got = *tracks[i].at(frame);
      const float distance = clearance > 0 ? std::hypot(got.x - truth.x, got.y - truth.y) : 0;
      wrong += got.visible != (clearance > 0) || !(distance < kTolerance);
      worst = std::max(worst, distance);
      was_covered = was_covered || clearance < 0;
    }
    returned += was_covered && tracks[i].at(frames - 1)->visible;
  }
  return {wrong == 0 && returned == points,
          fmt::format("{} of {} found again, {} wrong, at most {:.4f} px from the truth", returned,
                      counted(points, "point"), counted(wrong, "sample"), worst)};
}

Profile time_tracking(Subject& device, TrackMethod method, int points) {
  const MovingTexture texture{{1280, 720}};
  Recorder recorder(2);
  track(device, texture.frames(12), scattered_queries(texture.size, points, 40), method, recorder);
  return recorder.finish();
}

}  // namespace

void check_tracking(Subject& device, bool small, Checklist& checklist) {
  // Odd sizes, so that every level has a ragged edge.
  const Size size = small ? Size{83, 79} : Size{653, 491};
  if (!device.has_queues())
    checklist.check("pyramid", [&] { return check_pyramid(small ? Size{163, 157} : Size{2203, 1301}); });
  checklist.check("track fast, one step",
                  [&] { return check_against_reference(device, size, small ? 2 : 24); });
  checklist.check("track fast, known motion",
                  [&] { return check_known_motion(device, size, small ? 2 : 200, small ? 3 : 10); });
  checklist.check("track robust, occlusion", [&] {
    return small ? check_occlusion(device, {{{72, 48}}, 40, 56}, 1, 3)
                 : check_occlusion(device, {{{431, 323}}, 90, 40}, 60, 15);
  });
  checklist.check("track features, known motion",
                  [&] { return check_feature_matching(device, small ? 1 : 19, small ? 2 : 4); });
  if (small) return;
  checklist.print_timings("track fast, 1024 points at 1280x720",
                          [&] { return time_tracking(device, TrackMethod::fast, 1024); });
  checklist.print_timings("track robust, 1024 points at 1280x720",
                          [&] { return time_tracking(device, TrackMethod::robust, 1024); });
}

}  // namespace phaselens
