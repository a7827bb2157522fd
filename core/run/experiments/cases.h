#pragma once

#include <span>

#include "core/formats/recording/recording.h"
#include "core/profile/comparison.h"
#include "core/run/runner.h"

namespace phaselens {

// Something that happens to people who run vision work on a GPU.
struct Case {
  std::string_view name;
  std::string_view title;
  std::string_view story;
  std::string_view finding;  // the id of its cause
};

std::span<const Case> cases();

struct CaseResult {
  // From the slow way to the cured way, with any stage between.
  std::vector<SavedRun> runs;
  Comparison comparison;
  Plot plot;
};

// Really runs the case both ways, on inputs that it makes. Without a GPU, `auto` is OpenCL on the CPU if that
// is there, since the cpu device has no launches or copies to go wrong.
CaseResult run_case(const Case& which, Runner& runner, const std::string& device, const Progress& progress);

}  // namespace phaselens
