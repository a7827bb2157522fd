#pragma once

#include "app/kit/kit_pipelines.h"
#include "app/kit/kit_report.h"

namespace phaselens {

// Has peers.py do the work of some pipelines in PyTorch and CuPy, on the clip's first frame. It times an
// equivalent only if that gives our result. Throws Error if the script itself fails.
void time_peers(const std::string& python, const std::string& script, std::span<const KitPipeline> pipelines,
                const DeviceCatalog& devices, const std::string& log, Tally& tally, KitTimes& times);

}  // namespace phaselens
