#pragma once

#include <functional>
#include <optional>

#include "core/profile/best_case.h"
#include "core/profile/findings.h"

namespace phaselens {

using Measure = std::function<Nanoseconds(const StepTiming&)>;
using Found = std::optional<Finding>;

Measure wall_share(Phase phase);

// Something that takes a part of each frame's wall time.
struct Cost {
  const char* id = "";
  Phase phase = Phase::host;
  std::string subject;
  double least_share = 0;  // of the working time, from which it is worth a sentence
  Measure measure;
  CureEffect cure = CureEffect::removes_host_time;
};

// The frames that findings are drawn from: the warm ones, or all if none is warm. It sums and words costs.
class JudgedFrames {
 public:
  explicit JudgedFrames(const Evidence& evidence);

  bool are_own() const { return evidence_.summary.origin == Origin::phaselens; }
  std::string_view unit() const { return are_own() ? "frame" : "step"; }
  double count() const { return static_cast<double>(frames_.size()); }
  bool follow_warm_up() const { return frames_.size() < evidence_.frames.size(); }
  bool have_later_frames() const { return follow_warm_up() || frames_.size() > 1; }
  double working_ms() const { return working_ms_; }
  double mean_ms() const { return frames_.empty() ? 0 : working_ms_ / count(); }

  double total(const Measure& measure) const;
  double total_ms(const Measure& measure) const { return total(measure) / 1e6; }
  std::int64_t count_with(const Measure& measure) const;
  int worst_step(const Measure& measure) const;

  // A finding whose cure gains nothing, until it is given a prediction.
  Finding make(const char* id, Phase phase, double at_stake_ms, int step, std::string message) const;
  // Nothing if it is too small to mention.
  Found raise(const Cost& cost) const;
  // Where a finding's share is not its phase's, this gives the figure that the tables show too.
  Found reconciled(Found found, std::string_view sentence) const;
  // Names what is behind a good part of the phase's time, where that says something new.
  Found blamed(Found found) const;

 private:
  const Evidence& evidence_;
  std::span<const StepTiming> frames_;
  double working_ms_;
};

}  // namespace phaselens
