#pragma once

#include <functional>
#include <span>

#include "core/capture/capture.h"
#include "core/profile/attribution.h"

namespace phaselens {

// Turns one thread's sampled stacks into spans of Python's lines, which hold its measured calls and lie
// within its ranges. The events are the thread's own, in order of their starts.
void weave_python_spans(std::span<const CapturedEvent* const> events,
                        const std::function<void(Label, Interval)>& add);

}  // namespace phaselens
