#pragma once

#include "core/profile/program_evidence.h"

namespace phaselens {

// How to cure a finding in the user's program: in its framework's terms, and never what it does already.
std::string advice_for_program(std::string_view finding, const ProgramFacts& facts);

}  // namespace phaselens
