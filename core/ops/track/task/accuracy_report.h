#pragma once

#include "core/ops/track/compute/track_metrics.h"
#include "core/profile/stage_report.h"

namespace phaselens {

inline constexpr std::string_view kAccuracyReport = "accuracy";

// Sentences on what was left out of the scores or matched loosely. Empty if nothing was.
std::string describe_coverage(const TruthScores& scores);

// Without figures if nothing could be scored.
StageReport report_accuracy(const TruthScores& scores);

}  // namespace phaselens
