#pragma once

#include "core/profile/span.h"

namespace phaselens {

// Where a decoder has threads of its own, each step has a span of this. It starts where the frame is asked
// for, and is as long as all threads together worked on it. In busy time it stands for the input's other
// `decode` spans, which then are partly waiting and miss most of the work.
inline const Activity kDecodeCpuTime{Phase::decode, "input", "decode, CPU time of all threads"};

inline bool is_decode_cpu_time(const Span& span) { return span.name == kDecodeCpuTime.name; }

}  // namespace phaselens
