#pragma once

#include "app/kit/agreement.h"
#include "app/kit/kit_pipelines.h"

// Each reads the clip from its file, and throws Error.

namespace phaselens {

PipelineResults compute_results(const KitPipeline& pipeline, const DeviceCatalog& devices,
                                const std::string& device);

// Runs it there and on the cpu.
Outcome check_pipeline(const KitPipeline& pipeline, const DeviceCatalog& devices, const std::string& device);

// Times it in a run of its own, which reading results back would distort, and saves that as a recording.
Profile record_pipeline(const KitPipeline& pipeline, const DeviceCatalog& devices, const DeviceInfo& device,
                        const std::string& path);

}  // namespace phaselens
