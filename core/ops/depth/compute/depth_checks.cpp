#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/ops/depth/compute/complete_depth.h"
#include "core/ops/depth/compute/depth_metrics.h"
#include "core/ops/depth/compute/depth_settings.h"
#include "core/ops/depth/depth.h"
#include "core/sample/depth_scene.h"

namespace phaselens {
namespace {

using Map = Image<float>;

float clamped(const Map& map, int x, int y) {
  return map.view().at(std::clamp(x, 0, map.size().width - 1), std::clamp(y, 0, map.size().height - 1));
}

// Each pixel starts from `start`, and takes in the values around it with take(so_far, value, right, down).
template <class Take>
Map over_window(const Map& map, int radius_x, int radius_y, float start, const Take& take) {
  Map out(map.size());
  for (int pixel = 0; pixel < static_cast<int>(map.size().area()); ++pixel) {
    float& value = out.view().data[pixel] = start;
    for (int down = -radius_y; down <= radius_y; ++down) {
      for (int right = -radius_x; right <= radius_x; ++right)
        value = take(value, clamped(map, pixel % map.size().width + right, pixel / map.size().width + down),
                     right, down);
    }
  }
  return out;
}

void fill_holes(Map& map) {
  const auto [width, height] = map.size();
  if (width * height == 1) return;
  Map half({divide_up(width, 2), divide_up(height, 2)});
  Map counts(half.size());
  for (int pixel = 0; pixel < width * height; ++pixel) {
    if (map.pixels()[pixel] == 0) continue;
    float& mean = half.view().at(pixel % width / 2, pixel / width / 2);
    mean += (map.pixels()[pixel] - mean) / ++counts.view().at(pixel % width / 2, pixel / width / 2);
  }
  fill_holes(half);
  for (int pixel = 0; pixel < width * height; ++pixel) {
    const int x = pixel % width;
    const int y = pixel / width;
    const auto along_row = [&](int row) {
      return std::lerp(clamped(half, x / 2, row), clamped(half, x / 2 + (x % 2 == 0 ? -1 : 1), row), 0.25F);
    };
    if (map.pixels()[pixel] == 0)
      map.view().at(x, y) = std::lerp(along_row(y / 2), along_row(y / 2 + (y % 2 == 0 ? -1 : 1)), 0.25F);
  }
}

// The fast method, the plain way.
Map reference_fill(const Map& sparse) {
  const Map grown = over_window(sparse, 2, 3, 0, [](float most, float depth, int, int) {
    return depth > 0 ? std::max(most, 1 / depth) : most;
  });
  Map closed = over_window(grown, 1, 1, INFINITY, [](float least, float inverse, int right, int down) {
    return inverse > 0 || (right == 0 && down == 0) ? std::min(least, inverse) : least;
  });
  fill_holes(closed);
  Map dense = over_window(closed, 1, 3, 0, [](float sum, float inverse, int right, int down) {
    return sum + inverse * (2 - std::abs(right)) * (4 - std::abs(down)) / 64;
  });
  std::ranges::transform(dense.pixels(), sparse.pixels(), dense.view().data, [](float inverse, float sample) {
    return std::abs(sample * inverse - 1) < 0.15F ? sample : 1 / inverse;
  });
  return dense;
}

Outcome agree(const Map& got, const Map& expected, std::string_view whose) {
  double worst = 0;
  for (std::size_t i = 0; i < expected.pixels().size(); ++i) {
    const double error = std::abs(got.pixels().at(i) / expected.pixels()[i] - 1);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  return {worst < 0.002, fmt::format("at most {:.4f}% from {}", 100 * worst, whose)};
}

CompletedDepth complete(Backend& backend, const DepthJob& job, const DepthScene& scene, const Map& sparse) {
  Recorder recorder;
  return complete_depth(backend, job, scene.frame, sparse, recorder);
}

// A scan with a wide hole, and one point that was seen through the board.
Map flawed_scan(const DepthScene& scene) {
  Map sparse = scene.scan(3, 4);
  const auto [width, height] = sparse.size();
  std::fill_n(sparse.view().data, width * (height / 5), 0.0F);
  sparse.view().at(width / 2, height / 2 + 1) = 9;
  return sparse;
}

}  // namespace

void check_depth(Subject& device, bool small, Checklist& checklist) {
  const DepthJob guided = depth_job(Settings(depth_spec()));
  const DepthJob fast{.method = DepthMethod::fast};
  const DepthScene scene(small ? Size{14, 13} : Size{643, 481});
  std::unique_ptr<Backend> backend;
  const auto opened = [&]() -> Backend& { return *(backend ? backend : backend = device.open_backend()); };

  checklist.check("depth fast", [&] {
    // The small one is still more than a tile each way.
    const DepthScene wider(small ? Size{67, 19} : scene.truth.size());
    const Map sparse = flawed_scan(wider);
    return agree(complete(opened(), fast, wider, sparse).metres, reference_fill(sparse), "the reference");
  });
  const auto agrees_with_cpu = [&](const DepthScene& shown) {
    const Map scan = flawed_scan(shown);
    const CompletedDepth got = complete(opened(), guided, shown, scan);
    const CompletedDepth on_cpu = complete(*device.open_cpu_backend(), guided, shown, scan);
    const Outcome confidence = agree(got.confidence, on_cpu.confidence, "the cpu's confidence");
    return confidence.passed ? agree(got.metres, on_cpu.metres, "the cpu") : confidence;
  };
  if (device.has_queues())
    checklist.check("depth guided, scan lines", [&] { return agrees_with_cpu(scene); });
  if (small) return;
  if (device.has_queues()) {
    // A block holds these in three parts.
    checklist.check("depth guided, long rows", [&] { return agrees_with_cpu(DepthScene({4201, 21})); });
    checklist.check("depth guided, long columns", [&] { return agrees_with_cpu(DepthScene({21, 4401})); });
  }
  checklist.check("depth guided, scattered points", [&] {
    Map rest = scene.truth;
    const Map dense = complete(opened(), guided, scene, take_samples(rest, 500, 1)).metres;
    const double error = score_depth(dense.view(), rest.view()).value().mae_mm;
    return Outcome{error < 30, fmt::format("{:.1f} mm from the truth on average", error)};
  });
  for (const DepthJob& job : {fast, guided}) {
    checklist.print_timings(
        fmt::format("depth {}, 1242x375 scan", job.method == DepthMethod::fast ? "fast" : "guided"), [&] {
          const DepthScene road({1242, 375});
          Recorder recorder(2);
          complete_depth(opened(), job, road.frame, flawed_scan(road), recorder, 7);
          return recorder.finish();
        });
  }
}

}  // namespace phaselens
