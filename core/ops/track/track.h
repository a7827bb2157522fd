#pragma once

#include "core/selftest/checklist.h"

namespace phaselens {

struct Operator;

const Operator& track_operator();
void add_cpu_track_methods(MethodRegistry& methods);
void check_tracking(Subject& device, bool small, Checklist& checklist);

}  // namespace phaselens
