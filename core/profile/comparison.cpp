#include "core/profile/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/base/text.h"
#include "core/profile/fragment.h"
#include "core/profile/frame_windows.h"

namespace phaselens {
namespace {

// High, since trials look at the interval after every pair and stop when it suits them.
constexpr double kPairedConfidence = 0.99;
constexpr double kSeparateConfidence = 0.95;
// Neighbouring frames are alike, so the noise is judged from the means of this many stretches.
constexpr std::size_t kBatches = 8;
// Clock speed and memory layout differ from one process to the next by about this much, and nothing within
// a run shows it.
constexpr double kDriftBetweenRuns = 0.05;
constexpr double kMostContention = 0.99;
constexpr double kTiniestMs = 1e-6;

// The frames that a run is judged by, and their costs.
struct Side {
  Side(const Profile& profile, Basis basis) {
    const Analysis analysis(profile);
    summary = analysis.summary();
    const bool takes_all = basis == Basis::whole_run || summary.steady.frames == 0;
    const double frames = takes_all ? summary.frames : summary.steady.frames;
    std::set<std::pair<int, int>> left_out;
    for (const StepTiming& timing : analysis.frames()) {
      if (!takes_all && timing.step.warmup) {
        left_out.emplace(timing.step.run, timing.step.frame);
        continue;
      }
      frame_numbers.push_back(timing.step.frame);
      frame_ms.push_back(to_milliseconds(timing.working()));
      for (const Phase phase : kPhases) phases_ms[phase] += to_milliseconds(timing.wall[phase]) / frames;
    }
    std::vector<bool> counts;
    counts.reserve(profile.steps.size());
    for (const Step& step : profile.steps) counts.push_back(!left_out.contains({step.run, step.frame}));
    const std::vector<FrameWindow> windows = find_frame_windows(profile.spans, 0, summary.steps).done;
    for (const Span& span : profile.spans) {
      const bool is_owned = span.step != kNoStep && span.step < summary.steps;
      if (span.is_single_kernel() && is_owned && counts[span.step])
        kernels_ms[span.name] +=
            counted_share(span, windows, counts) * to_milliseconds(span.duration()) / frames;
    }
  }

  // Work for a window of frames counts as far as those frames do.
  static double counted_share(const Span& span, std::span<const FrameWindow> windows,
                              const std::vector<bool>& counts) {
    const auto window = std::ranges::lower_bound(windows, span.step, {}, &FrameWindow::last);
    if (window == windows.end() || !window->holds(span)) return 1;
    const auto first = counts.begin() + window->first;
    return static_cast<double>(std::count(first, first + window->steps(), true)) / window->steps();
  }

  std::vector<double> batch_means() const {
    const std::size_t batches = std::min(kBatches, frame_ms.size());
    std::vector<double> means(batches);
    for (std::size_t batch = 0; batch < batches; ++batch) {
      const std::size_t first = batch * frame_ms.size() / batches;
      means[batch] =
          estimate_mean(std::span(frame_ms).subspan(first, (batch + 1) * frame_ms.size() / batches - first))
              .mean;
    }
    return means;
  }

  Summary summary;
  std::vector<int> frame_numbers;
  std::vector<double> frame_ms;
  PerPhase<double> phases_ms;
  std::unordered_map<Label, double, LabelHash> kernels_ms;
};

// Of the ratio of the two means. Where our runs went over the same frames, what differs from one stretch of
// the clip to the next is common to both, and is no noise.
double relative_error(const Side& before, const Side& after) {
  std::vector<double> a = before.batch_means();
  const std::vector<double> b = after.batch_means();
  const Estimate first = estimate_mean(a);
  const Estimate second = estimate_mean(b);
  if (before.summary.origin != Origin::phaselens || before.frame_numbers != after.frame_numbers)
    return std::hypot(first.standard_error / first.mean, second.standard_error / second.mean);
  std::ranges::transform(a, b, a.begin(),
                         [&](double x, double y) { return y / second.mean - x / first.mean; });
  return estimate_mean(a).standard_error;
}

Change separate_change(const CostChange& frame, const Side& before, const Side& after) {
  Change change{std::max(frame.after_ms, kTiniestMs) / std::max(frame.before_ms, kTiniestMs)};
  const auto batches = static_cast<int>(std::min({kBatches, before.frame_ms.size(), after.frame_ms.size()}));
  if (batches < 2 || std::min(frame.before_ms, frame.after_ms) <= 0) return change;
  const double noise = t_multiplier(batches - 1, kSeparateConfidence) * relative_error(before, after);
  // Sharing a core also costs its caches and its sibling thread, which no count of waiting shows. So the
  // interval reaches to the ratio without the waiting, and as far again as the contention beyond that.
  const double waited_before = std::min(before.summary.contention.value_or(0), kMostContention);
  const double waited_after = std::min(after.summary.contention.value_or(0), kMostContention);
  const double undisturbed = change.ratio * (1 - waited_after) / (1 - waited_before);
  const double spread = std::exp(std::hypot(noise, kDriftBetweenRuns, std::max(waited_before, waited_after)));
  change.bounds = {std::min(change.ratio, undisturbed) / spread, std::max(change.ratio, undisturbed) * spread,
                   kSeparateConfidence};
  return change;
}

bool is_contended(const Summary& run) {
  return std::ranges::count(run.findings, "contended", &Finding::id) > 0;
}

std::string contention_text(const Summary& run) {
  return run.contention ? fmt::format("{:.0f}% of the time", 100 * *run.contention) : "not seen";
}

std::string signed_percent(double ratio) {
  const double percent = 100 * (ratio - 1);
  return fmt::format("{:+.{}f}%", percent, std::abs(percent) < 10 ? 1 : 0);
}

}  // namespace

std::string Change::describe() const {
  const std::string size =
      ratio < 1 ? fmt::format("{} in time, or {:.2f}× as fast", signed_percent(ratio), 1 / ratio)
                : signed_percent(ratio) + " in time";
  if (!bounds) return size + " (one measurement, so no interval)";
  return fmt::format("{} ({:.0f}% interval: {} to {})", is_measurable() ? size : "no measurable difference",
                     100 * bounds->confidence, signed_percent(bounds->low), signed_percent(bounds->high));
}

Change paired_change(std::span<const double> before, std::span<const double> after) {
  std::vector<double> logs(before.size());
  for (std::size_t i = 0; i < logs.size(); ++i)
    logs[i] = std::log(std::max(after[i], kTiniestMs) / std::max(before[i], kTiniestMs));
  const Estimate estimate = estimate_mean(logs);
  Change change{std::exp(estimate.mean)};
  if (estimate.samples < 2) return change;
  const double spread =
      std::exp(t_multiplier(estimate.samples - 1, kPairedConfidence) * estimate.standard_error);
  change.bounds = {change.ratio / spread, change.ratio * spread, kPairedConfidence};
  return change;
}

Comparison compare_runs(const Profile& before, const Profile& after, Basis basis) {
  const Side a(before, basis);
  const Side b(after, basis);
  const CostChange frame{"frame", estimate_mean(a.frame_ms).mean, estimate_mean(b.frame_ms).mean};
  Comparison comparison{a.summary, b.summary, separate_change(frame, a, b), frame, {}, {}};
  // The whole of a run is one sample, however many frames it has.
  if (basis == Basis::whole_run) comparison.change.bounds.reset();
  double most = 0;
  for (const Phase phase : kPhases) {
    const CostChange& row = comparison.phases.emplace_back(std::string(phase_name(phase)), a.phases_ms[phase],
                                                           b.phases_ms[phase]);
    const double along = row.difference_ms() * frame.difference_ms();
    if (phase == Phase::idle || along <= most) continue;
    most = along;
    comparison.most_changed = phase;
  }
  std::map<std::string_view, CostChange> kernels;
  for (const auto& [name, ms] : a.kernels_ms) kernels[name.text()].before_ms = ms;
  for (const auto& [name, ms] : b.kernels_ms) kernels[name.text()].after_ms = ms;
  for (const auto& [name, row] : kernels)
    comparison.kernels.push_back({std::string(name), row.before_ms, row.after_ms});
  std::ranges::stable_sort(comparison.kernels, {},
                           [](const CostChange& row) { return -std::abs(row.difference_ms()); });
  return comparison;
}

std::string Comparison::conclusion() const {
  std::string text = fmt::format("A {} goes from {} to {}: {}.", frame.name, format_duration(frame.before_ms),
                                 format_duration(frame.after_ms), change.describe());
  if (is_fragment(after.caveats)) text.insert(0, "The run after is a fragment. ");
  if (is_fragment(before.caveats)) text.insert(0, "The run before is a fragment. ");
  if (!change.bounds || change.is_measurable()) {
    const CostChange& phase = phases[static_cast<std::size_t>(most_changed)];
    text += fmt::format(" The largest part of that is {}, from {} to {}.",
                        most_changed == Phase::decode ? "input time (decode)" : phase.name + " time",
                        format_duration(phase.before_ms), format_duration(phase.after_ms));
  }
  if (is_contended(before) || is_contended(after)) {
    text += fmt::format(" Other programs contended for the cores: {} before, and {} after.",
                        contention_text(before), contention_text(after));
  }
  return text;
}

std::vector<std::string> Comparison::caveats() const {
  const auto has = [](const Summary& side, const std::string& caveat) {
    return std::ranges::count(side.caveats, caveat) > 0;
  };
  std::vector<std::string> all;
  all.reserve(before.caveats.size() + after.caveats.size());
  for (const std::string& caveat : before.caveats)
    all.push_back((has(after, caveat) ? "Both: " : "Before: ") + caveat);
  for (const std::string& caveat : after.caveats) {
    if (!has(before, caveat)) all.push_back("After: " + caveat);
  }
  return all;
}

Plot Comparison::plot(const std::string& before_name, const std::string& after_name) const {
  Plot plot{.title = "Wall share of a " + frame.name,
            .bars = {{before_name, {}}, {after_name, {}}},
            .conclusions = {conclusion()}};
  std::ranges::move(caveats(), std::back_inserter(plot.conclusions));
  for (const CostChange& phase : phases) {
    if (phase.name == phase_name(Phase::idle) || phase.before_ms + phase.after_ms == 0) continue;
    plot.bars[0].parts.push_back({phase.name, phase.before_ms});
    plot.bars[1].parts.push_back({phase.name, phase.after_ms});
  }
  return plot;
}

}  // namespace phaselens
