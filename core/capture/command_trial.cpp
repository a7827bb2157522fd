#include "core/capture/command_trial.h"

#include <fmt/core.h>

#include <cmath>

#include "core/base/text.h"
#include "core/capture/capture_profile.h"
#include "core/capture/capture_report.h"

namespace phaselens {
namespace {

constexpr std::size_t kFewestPairs = 4;
constexpr std::size_t kMostPairs = 40;
constexpr double kMostSeconds = 120;
constexpr double kTightInterval = 0.02;

Profile run_once(const ProgramCommand& command, const std::stop_token& stop) {
  constexpr std::size_t kShownOutput = 600;
  ProgramRecorder recorder(command);
  std::optional<ProgramEnd> end;
  while (!(end = recorder.wait(std::chrono::milliseconds(100)))) {
    if (stop.stop_requested()) recorder.end_program();
  }
  throw_if_stopped(stop);
  if (end->status == 0) return profile_capture(recorder.snapshot(), {}, end).profile;
  const std::string output = recorder.take_output();
  throw Error(fmt::format(
      "{}: it ended with status {}, so its time says nothing.\n{}", command.text(), end->status,
      trim(std::string_view(output).substr(output.size() - std::min(output.size(), kShownOutput)))));
}

bool have_like_steps(const Profile& before, const Profile& after) {
  return before.steps.size() == after.steps.size() && before.steps.size() > 2;
}

// From its start to its exit, which may be long after the last thing that was seen of it.
Profile as_one_step(Profile profile) {
  Interval whole{profile.steps.front().start, profile.steps.back().end};
  for (Span& span : profile.spans) {
    whole = {std::min(whole.start, span.start), std::max(whole.end, span.end)};
    span.step = 0;
  }
  if (const std::optional<double> wall_ms = whole_run_ms_of(profile))
    whole.end = whole.start + std::llround(1e6 * *wall_ms);
  profile.steps = {{.start = whole.start, .end = whole.end}};
  return profile;
}

// The first step holds the start-up on both sides, also where it was too small to be called a warm-up.
Profile with_warm_up(Profile profile) {
  profile.steps.front().warmup = true;
  return profile;
}

Comparison compare_on_basis(const Profile& before, const Profile& after, bool by_steps) {
  Comparison comparison = by_steps ? compare_runs(with_warm_up(before), with_warm_up(after))
                                   : compare_runs(as_one_step(before), as_one_step(after), Basis::whole_run);
  comparison.frame.name = by_steps ? "step" : "whole run";
  return comparison;
}

bool is_settled(const Change& change, std::optional<double> limit_percent) {
  const double half_width = std::log(change.bounds->high / change.ratio);
  if (half_width < kTightInterval) return true;
  if (limit_percent)
    return change.is_slower_by(*limit_percent) || 100 * (change.bounds->high - 1) < *limit_percent;
  // A large effect needs no fine interval.
  return half_width < std::abs(std::log(change.ratio)) / 3;
}

}  // namespace

Comparison compare_programs(const Profile& before, const Profile& after) {
  return compare_on_basis(before, after, have_like_steps(before, after));
}

CommandTrial compare_commands(const std::array<ProgramCommand, 2>& commands,
                              std::optional<double> limit_percent, const Progress& progress) {
  // These fill the caches, for files and for compiled kernels.
  const Profile first = run_once(commands[0], progress.stop);
  const bool by_steps = have_like_steps(first, run_once(commands[1], progress.stop));
  std::vector<Comparison> pairs;
  std::array<std::vector<double>, 2> times;
  Change change;
  for (const Nanoseconds start = host_now(); pairs.size() < kMostPairs;) {
    std::array<Profile, 2> runs;
    // Neither always goes first.
    for (const std::size_t side : {pairs.size() % 2, (pairs.size() + 1) % 2})
      runs[side] = run_once(commands[side], progress.stop);
    const Comparison& pair = pairs.emplace_back(compare_on_basis(runs[0], runs[1], by_steps));
    times[0].push_back(pair.frame.before_ms);
    times[1].push_back(pair.frame.after_ms);
    change = paired_change(times[0], times[1]);
    const double spent = to_milliseconds(host_now() - start) / 1000 / kMostSeconds;
    progress.report(std::min(spent, 1.0));
    if (pairs.size() >= kFewestPairs && (spent >= 1 || is_settled(change, limit_percent))) break;
  }
  CommandTrial trial{std::ranges::min(pairs, {},
                                      [&](const Comparison& pair) {
                                        return std::abs(std::log(pair.change.ratio / change.ratio));
                                      }),
                     static_cast<int>(pairs.size())};
  trial.comparison.change = change;
  return trial;
}

}  // namespace phaselens
