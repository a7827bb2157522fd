#pragma once

#include "core/selftest/checklist.h"

namespace phaselens {

struct Operator;

const Operator& sparse_operator();
void add_cpu_sparse_methods(MethodRegistry& methods);
void check_sparse(Subject& device, bool small, Checklist& checklist);

}  // namespace phaselens
