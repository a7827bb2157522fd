#pragma once

#include <QString>

#include "core/profile/summary.h"
#include "core/run/registry.h"

namespace phaselens::ui {

// One thing, as each of two runs has it.
struct ComparedRow {
  QString name;
  QString before;
  QString after;

  bool operator==(const ComparedRow&) const = default;
};

// The device, the input, the number of points and frames, which stages ran, and each setting that had an
// effect.
std::vector<ComparedRow> differing_settings(const Summary& before, const Summary& after,
                                            const Registry& registry);

// The figures of the stages' reports, with accuracy first.
std::vector<ComparedRow> compared_results(const std::vector<StageReport>& before,
                                          const std::vector<StageReport>& after);

// "They differ in depth method (fast → guided), points (1 → 2).".
QString describe_differences(const std::vector<ComparedRow>& settings);

}  // namespace phaselens::ui
