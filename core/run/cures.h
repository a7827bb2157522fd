#pragma once

#include "core/profile/run_description.h"
#include "core/run/setup.h"

namespace phaselens {

struct OpenCure {
  const Cure& cure;
  std::string stage;  // the id of the settings that it changes, which may be the pipeline's
};

// The cures that suit the setup, and that it does not have already. Its device must not be `auto`.
std::vector<OpenCure> open_cures(const Setup& setup, const Registry& registry);

// Those, and the stages' savings.
std::vector<Remedy> find_remedies(const Setup& setup, const Registry& registry);

}  // namespace phaselens
