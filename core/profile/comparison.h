#pragma once

#include <optional>

#include "core/profile/plot.h"
#include "core/profile/summary.h"

namespace phaselens {

// The time after over the time before.
struct Change {
  struct Bounds {
    double low = 1;
    double high = 1;
    double confidence = 0;
  };

  double ratio = 1;
  // Nothing if there were too few samples to tell the noise.
  std::optional<Bounds> bounds = {};

  double percent() const { return 100 * (ratio - 1); }
  bool is_measurable() const { return bounds && (bounds->low > 1 || bounds->high < 1); }
  // Whether the whole interval is past the limit. Without an interval, whether the ratio is.
  bool is_slower_by(double limit_percent) const {
    return 100 * ((bounds ? bounds->low : ratio) - 1) > limit_percent;
  }
  // "+23% in time (99% interval: +19% to +27%)", or "no measurable difference (...)".
  std::string describe() const;
};

// From times that were taken in pairs, one right after the other.
Change paired_change(std::span<const double> before, std::span<const double> after);

// Means per frame.
struct CostChange {
  std::string name;
  double before_ms = 0;
  double after_ms = 0;

  double difference_ms() const { return after_ms - before_ms; }
};

struct Comparison {
  Summary before;
  Summary after;
  Change change;
  CostChange frame;
  std::vector<CostChange> phases;      // in the order of kPhases
  std::vector<CostChange> kernels;     // the largest difference first
  Phase most_changed = Phase::kernel;  // in the direction of the whole

  std::string conclusion() const;
  // What either side's measurement cannot tell, each after "Before", "After" or "Both".
  std::vector<std::string> caveats() const;
  Plot plot(const std::string& before_name, const std::string& after_name) const;
};

enum class Basis : std::uint8_t { warm_frames, whole_run };

// For runs that were taken at different times. A run without warm frames is judged by all that it has.
Comparison compare_runs(const Profile& before, const Profile& after, Basis basis = Basis::warm_frames);

}  // namespace phaselens
