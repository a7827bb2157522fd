#pragma once

#include "core/pipeline/settings.h"

namespace phaselens {

inline constexpr int kMostInFlight = 8;

// The way that a stage's result takes to a later stage.
enum class Handoff : std::uint8_t { device, host };

// The settings that every pipeline has.
const StageSpec& pipeline_spec();

struct PipelineParams {
  int threads = 0;  // 0 is one per core
  bool uses_nvdec = false;
  int prefetch = 4;
  bool pinned_staging = true;
  bool blocking_launches = false;
  int in_flight = 1;
  Handoff handoff = Handoff::device;
  int warmup = 1;

  static PipelineParams from(const Settings& settings);

  bool operator==(const PipelineParams&) const = default;
};

}  // namespace phaselens
