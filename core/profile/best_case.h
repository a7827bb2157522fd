#pragma once

#include "core/profile/summary.h"

namespace phaselens {

// What curing a cause changes, which decides what may hold a step back next.
enum class CureEffect : std::uint8_t {
  removes_host_time,    // the device's work stays, and is in the rest of the step already
  removes_device_time,  // the host's work, which hid behind it, comes out
  lets_both_overlap,    // the step is as long as the busier of the two
};

// The least that the step could take without `lost`, which is a part of its wall time.
Nanoseconds best_case(const StepTiming& step, Nanoseconds lost, CureEffect cure);

// Sets the finding's best case, and says it in words. `unit` is "frame" or "step".
void predict(Finding& finding, double now_ms, double best_ms, std::string_view unit,
             std::string_view cure = "with this cured");

}  // namespace phaselens
