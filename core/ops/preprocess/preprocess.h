#pragma once

#include "core/selftest/checklist.h"

namespace phaselens {

struct Operator;

const Operator& preprocess_operator();
void add_cpu_preprocess_methods(MethodRegistry& methods);
void check_preprocessing(Subject& device, bool small, Checklist& checklist);

}  // namespace phaselens
