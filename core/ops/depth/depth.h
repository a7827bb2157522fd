#pragma once

#include "core/selftest/checklist.h"

namespace phaselens {

struct Operator;

const Operator& depth_operator();
void add_cpu_depth_methods(MethodRegistry& methods);
void check_depth(Subject& device, bool small, Checklist& checklist);

}  // namespace phaselens
