#pragma once

#include "core/profile/summary.h"

namespace phaselens {

// The findings that were raised, by their kinds.
struct Causes {
  // What each frame pays besides computing.
  std::vector<Finding> overheads;
  std::optional<Finding> computing;
  // Start-up, compiling again, and what loses no time.
  std::vector<Finding> others;
  std::optional<Finding> contended;
};

// Mostly by the time at stake. The verdict says so if another cause is too close to call.
std::vector<Finding> rank_causes(Causes causes, const Summary& summary);

// The first that is about neither setting up nor the machine, or else the first. There must be one.
const Finding& steady_verdict(std::span<const Finding> findings);

// Adds a finding ahead of the first that has less at stake.
void insert_finding(std::vector<Finding>& findings, Finding finding);

}  // namespace phaselens
