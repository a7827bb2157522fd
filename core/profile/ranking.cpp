#include "core/profile/ranking.h"

#include <fmt/core.h>

#include <algorithm>

namespace phaselens {
namespace {

// Computing is the work itself, so it is the cause only when it takes this many times the largest overhead.
constexpr double kComputingHandicap = 2;
// Identical runs differ by less than this in the ratio of two causes.
constexpr double kTooCloseFactor = 1.25;
// Start-up varies much from run to run. It leads only when it dwarfs the frames, and is long to sit
// through.
constexpr double kLeadingStartUpFactor = 2;
constexpr double kLeadingStartUpMs = 1000;
// With this much contention, the other findings say more about the machine than about the pipeline.
constexpr double kLeadingContention = 0.25;

double weight_of(const Finding& finding) {
  return finding.at_stake_ms / (finding.id == "kernel-bound" ? kComputingHandicap : 1);
}

std::string_view subject_of(const Finding& finding) {
  constexpr PerPhase<std::string_view> kSubjects{
      {"input", "copying", "computing", "waiting on the device", "setting up", "host work", ""}};
  return finding.id == "communication" ? "communication" : kSubjects[finding.phase];
}

// Pageable copies are a part of copying, and no rival to it.
void mark_close_call(std::vector<Finding>& steady, const std::optional<Finding>& computing) {
  std::vector<Finding> rivals(steady.begin() + 1, steady.end());
  if (computing) rivals.push_back(*computing);
  std::erase_if(rivals,
                [&](const Finding& rival) { return subject_of(rival) == subject_of(steady.front()); });
  if (rivals.empty()) return;
  const Finding& rival = *std::ranges::max_element(rivals, {}, weight_of);
  if (weight_of(rival) * kTooCloseFactor < weight_of(steady.front())) return;
  steady.front().too_close_to = rival.id;
  steady.front().message += fmt::format(
      " It is too close to call between this and {}: another run may put that first.", subject_of(rival));
  if (std::ranges::count(steady, rival.id, &Finding::id) == 0) steady.insert(steady.begin() + 1, rival);
}

bool gives_way(const Finding& finding, const Summary& summary) {
  const double frames_ms = summary.steady.working_ms() * summary.steady.frames;
  const bool holds_start_up =
      summary.origin == Origin::phaselens || summary.origin == Origin::recorded_program;
  return finding.id == "cold-start" && holds_start_up &&
         finding.at_stake_ms < std::max(kLeadingStartUpMs, kLeadingStartUpFactor * frames_ms);
}

// Nothing goes before the first `kept` findings.
void insert_after(std::ptrdiff_t kept, std::vector<Finding>& findings, Finding finding) {
  const auto place =
      std::find_if(findings.begin() + std::min(kept, std::ssize(findings)), findings.end(),
                   [&](const Finding& other) { return other.at_stake_ms < finding.at_stake_ms; });
  findings.insert(place, std::move(finding));
}

}  // namespace

const Finding& steady_verdict(std::span<const Finding> findings) {
  const auto steady = std::ranges::find_if(findings, [](const Finding& finding) {
    return finding.phase != Phase::setup && finding.id != "contended";
  });
  return steady != findings.end() ? *steady : findings.front();
}

void insert_finding(std::vector<Finding>& findings, Finding finding) {
  insert_after(!findings.empty() && findings.front().id == "contended" ? 1 : 0, findings, std::move(finding));
}

std::vector<Finding> rank_causes(Causes causes, const Summary& summary) {
  std::vector<Finding> findings;
  for (Finding& overhead : causes.overheads) insert_after(0, findings, std::move(overhead));
  if (causes.computing && (findings.empty() || weight_of(*causes.computing) >= weight_of(findings.front())))
    findings.insert(findings.begin(), *causes.computing);
  if (!findings.empty()) mark_close_call(findings, causes.computing);
  const std::ptrdiff_t leaders = findings.empty() || findings.front().too_close_to.empty() ? 1 : 2;
  for (Finding& other : causes.others) {
    const bool stays_behind = gives_way(other, summary);
    insert_after(stays_behind ? leaders : 0, findings, std::move(other));
  }
  if (causes.contended && summary.contention >= kLeadingContention) {
    findings.insert(findings.begin(), *std::move(causes.contended));
  } else if (causes.contended) {
    insert_after(leaders, findings, *std::move(causes.contended));
  }
  return findings;
}

}  // namespace phaselens
