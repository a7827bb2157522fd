#include "core/run/experiments/trial.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "core/base/text.h"

namespace phaselens {
namespace {

constexpr int kMostFrames = 48;
constexpr std::size_t kFewestPairs = 4;
// Fewer than this may agree by luck.
constexpr std::size_t kPairsToTrustNoise = 8;
constexpr std::size_t kMostPairs = 200;

// Rounding between steps moves a preprocessed tensor by a percent or so, and now and then a track goes
// astray.
constexpr double kMostOutputDifference = 0.03;
constexpr double kMostStraySamples = 0.05;

double share_of_stray_samples(const std::vector<Track>& before, const std::vector<Track>& after) {
  double strays = 0;
  double samples = 0;
  for (std::size_t point = 0; point < before.size(); ++point) {
    for (int frame = before[point].frames().begin; frame < before[point].frames().end; ++frame, ++samples) {
      const TrackSample* a = before[point].at(frame);
      const TrackSample* b = after.at(point).at(frame);
      if (a == nullptr && b == nullptr) continue;
      const bool agree = a != nullptr && b != nullptr && a->visible == b->visible &&
                         (!a->visible || std::hypot(a->x - b->x, a->y - b->y) < 1);
      strays += agree ? 0 : 1;
    }
  }
  return samples > 0 ? strays / samples : 0;
}

double relative_difference(const std::vector<float>& before, const std::vector<float>& after) {
  if (before.size() != after.size()) return 1;
  double difference = 0;
  double size = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (std::isnan(before[i]) != std::isnan(after[i])) return 1;
    if (std::isnan(before[i])) continue;
    difference += std::pow(before[i] - after[i], 2);
    size += std::pow(before[i], 2);
  }
  return difference == 0 ? 0 : std::min(1.0, std::sqrt(difference / size));
}

}  // namespace

Agreement check_agreement(const Outputs& before, const Outputs& after) {
  if (before.tracks == after.tracks && before.stages == after.stages)
    return {true, "The results are identical."};
  const double strays = share_of_stray_samples(before.tracks, after.tracks);
  double difference = 0;
  for (std::size_t stage = 0; stage < before.stages.size(); ++stage)
    difference = std::max(difference, relative_difference(before.stages[stage], after.stages.at(stage)));
  std::vector<std::string> parts;
  if (!before.tracks.empty())
    parts.push_back(fmt::format("{:.1f}% of track samples match to a pixel", 100 * (1 - strays)));
  if (!before.stages.empty()) parts.push_back(fmt::format("outputs differ by {:.2g}%", 100 * difference));
  const bool holds = strays <= kMostStraySamples && difference <= kMostOutputDifference;
  return {holds, fmt::format("The results {}: {}.", holds ? "agree" : "do NOT agree", join(parts, ", and "))};
}

Trial try_fix(BenchmarkRunner& bench, const Clip& clip, const Setup& before, const Fix& fix,
              const Progress& progress, const StoppingRule& rule) {
  if (clip.info().is_live)
    throw Error(clip.info().path + ": a live stream cannot be run twice. Record it first.");
  // Compiling again happens wherever in the clip points are added.
  const int most_frames = fix.stays_cold ? before.frames.count() : kMostFrames;
  const std::array setups{before.shortened(most_frames), fix.after.shortened(most_frames)};
  // This also warms both.
  const Agreement agreement = check_agreement(bench.outputs(clip, setups[0]), bench.outputs(clip, setups[1]));

  std::array<std::vector<Profile>, 2> profiles;
  std::array<std::vector<double>, 2> times;
  Change change;
  const Nanoseconds start = host_now();
  for (std::size_t pairs = 1; pairs <= kMostPairs; ++pairs) {
    // Neither always goes first.
    for (const std::size_t side : {(pairs + 1) % 2, pairs % 2}) {
      if (side == 0 ? fix.starts_cold : fix.stays_cold) bench.close(setups[side].device);
      const Profile& profile = profiles[side].emplace_back(bench.measure(clip, setups[side]));
      times[side].push_back(fix.starts_cold ? whole_run_ms(profile) : mean_frame_ms(profile));
    }
    change = paired_change(times[0], times[1]);
    const double spent = to_milliseconds(host_now() - start) / 1000 / rule.seconds;
    progress.report(std::min(spent, 1.0));
    if (pairs >= kFewestPairs && spent >= 1) break;
    // A large effect needs no fine interval.
    if (pairs >= kPairsToTrustNoise && std::log(change.bounds->high / change.ratio) <
                                           std::max(rule.noise, std::abs(std::log(change.ratio)) / 8))
      break;
  }

  std::vector<std::size_t> order(times[0].size());
  std::iota(order.begin(), order.end(), 0);
  const std::size_t typical = std::ranges::min(order, {}, [&](std::size_t pair) {
    return std::abs(std::log(times[1][pair] / times[0][pair] / change.ratio));
  });
  Trial trial{fix,
              compare_runs(profiles[0][typical], profiles[1][typical],
                           fix.starts_cold ? Basis::whole_run : Basis::warm_frames),
              agreement, static_cast<int>(order.size()), setups[0].frames.count()};
  trial.comparison.change = change;
  return trial;
}

std::vector<std::string> Trial::conclusions() const {
  return {comparison.conclusion(), agreement.description,
          fmt::format("From {} of runs over {}, taken in turn{}.", counted(pairs, "pair"),
                      counted(frames, "frame"), fix.starts_cold ? ", start-up included" : "")};
}

std::optional<Finding> Trial::cpu_faster(const Summary& run) const {
  if (!helps() || comparison.after.device.has_queues() || !comparison.before.device.has_queues())
    return std::nullopt;
  Finding finding{
      "cpu-faster",
      fmt::format("The CPU does this {:.1f}× as fast as {} ({} a frame against {}).",
                  1 / comparison.change.ratio, comparison.before.device.id,
                  format_duration(comparison.frame.after_ms), format_duration(comparison.frame.before_ms)),
      "Use the cpu device for work of this size.",
      (1 - comparison.change.ratio) * run.steady.working_ms() * run.steady.frames};
  finding.best_case_ms = comparison.change.ratio * run.steady.working_ms();
  return finding;
}

}  // namespace phaselens
