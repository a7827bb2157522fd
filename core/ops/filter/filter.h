#pragma once

#include "core/selftest/checklist.h"

namespace phaselens {

struct Operator;

const Operator& filter_operator();
void add_cpu_filter_methods(MethodRegistry& methods);
void check_filter(Subject& device, bool small, Checklist& checklist);

}  // namespace phaselens
