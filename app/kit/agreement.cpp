#include "app/kit/agreement.h"

#include <fmt/core.h>

#include <cmath>

#include "core/base/text.h"

namespace phaselens {
namespace {

using Frames = std::vector<std::vector<float>>;

struct Tolerance {
  double absolute = 0;
  double of_value = 0;
  double of_largest = 0;
  // Where a method chooses between answers, a last bit can tip the choice. This share of a frame may differ.
  double outliers = 0;
};

const std::map<std::string, Tolerance> kTolerances{{"filter", {.absolute = 1}},
                                                   {"depth", {.of_value = 0.002, .outliers = 0.0005}},
                                                   {"sparse", {.of_largest = 1e-4}},
                                                   // One grey level, which the steps round to.
                                                   {"preprocess", {.absolute = 0.02}}};
constexpr float kTrackPixels = 0.25F;
// Points on a plain wall have no one right answer.
constexpr double kTrackOutliers = 0.03;

double largest_of(const Frames& frames) {
  float largest = 0;
  for (const std::vector<float>& frame : frames) {
    for (const float value : frame) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

Outcome compare_values(const std::string& stage, const Frames& got, const Frames& expected) {
  const auto size_of = [](const std::vector<float>& frame) { return frame.size(); };
  if (!std::ranges::equal(got, expected, {}, size_of, size_of))
    return {false, stage + ": results are missing"};
  const double largest = largest_of(expected);
  if (largest == 0) return {false, stage + ": the cpu's results are all zero, so nothing was compared"};

  const Tolerance& tolerance = kTolerances.at(stage);
  bool agrees = true;
  double worst = 0;
  std::size_t values = 0;
  std::size_t differing = 0;
  for (std::size_t frame = 0; frame < expected.size(); ++frame) {
    std::size_t in_frame = 0;
    for (std::size_t i = 0; i < expected[frame].size(); ++i) {
      const double error = std::abs(got[frame][i] - expected[frame][i]);
      if (!std::isfinite(error)) return {false, fmt::format("{}: frame {} is not finite", stage, frame)};
      in_frame += error > tolerance.absolute + tolerance.of_value * std::abs(expected[frame][i]) +
                              tolerance.of_largest * largest;
      worst = std::max(worst, error);
    }
    agrees = agrees && static_cast<double>(in_frame) <=
                           tolerance.outliers * static_cast<double>(expected[frame].size());
    values += expected[frame].size();
    differing += in_frame;
  }
  return {agrees, fmt::format("{}: {} of {} values out of tolerance, at most {:.2g} from the cpu", stage,
                              differing, values, worst)};
}

Outcome compare_tracks(const std::vector<Track>& got, const std::vector<Track>& expected) {
  int samples = 0;
  int visible = 0;
  int differing = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    // The first frame holds the query itself.
    for (int frame = expected[i].frames().begin + 1; frame < expected[i].frames().end; ++frame) {
      const TrackSample* own = i < got.size() ? got[i].at(frame) : nullptr;
      const TrackSample* other = expected[i].at(frame);
      if (own == nullptr || other == nullptr) return {false, "track: results are missing"};
      const bool is_near = std::hypot(own->x - other->x, own->y - other->y) <= kTrackPixels;
      differing += own->visible != other->visible || (other->visible != 0 && !is_near);
      visible += other->visible != 0;
      ++samples;
    }
  }
  if (visible == 0) return {false, "track: the cpu lost every point, so nothing was compared"};
  return {differing <= kTrackOutliers * samples,
          fmt::format("track: {} of {} samples over {} px from the cpu", differing, samples, kTrackPixels)};
}

}  // namespace

Outcome check_agreement(const PipelineResults& got, const PipelineResults& on_cpu) {
  bool passed = true;
  std::vector<std::string> details;
  const auto add = [&](Outcome outcome) {
    passed = passed && outcome.passed;
    details.push_back(std::move(outcome.detail));
  };
  if (!on_cpu.tracks.empty()) add(compare_tracks(got.tracks, on_cpu.tracks));
  const Frames none;
  for (const auto& [stage, expected] : on_cpu.frames)
    add(compare_values(stage, got.frames.contains(stage) ? got.frames.at(stage) : none, expected));
  if (details.empty()) return {false, "the cpu gave no results, so nothing was compared"};
  return {passed, join(details, "; ")};
}

}  // namespace phaselens
