#pragma once

#include "app/kit/kit_clip.h"
#include "core/run/setup.h"

namespace phaselens {

struct KitPipeline {
  std::string name;  // also in its recording's name
  KitClip clip;
  // A stage comes after the one that it reads.
  Setup setup;
};

// Each method of each operator, a chain, and all operators at once with frames in flight. Throws Error if the
// clip cannot be read.
std::vector<KitPipeline> kit_pipelines(const KitClip& clip);

}  // namespace phaselens
