#pragma once

#include <functional>
#include <span>

#include "core/pipeline/device_lock.h"
#include "core/pipeline/settings.h"
#include "core/pipeline/stage.h"

namespace phaselens {

// The settings that every pipeline has.
const StageSpec& pipeline_spec();

struct RunOptions {
  Settings settings{pipeline_spec()};
  // Holds each frame back until its time in the clip, as a player does.
  bool paced = false;
  // Frames to go through even if no stage needs them.
  FrameRange at_least = {};
  std::stop_token stop = {};
  // If set, each step waits its turn there, so that no other work competes with it.
  DeviceLock* device_lock = nullptr;
  // Called on the driving thread after each step, so it must be quick.
  std::function<void(int done, int total)> on_step = {};
};

// A forward pass, then a backward one, each only if some stage needs it.
std::vector<Pass> plan_passes(std::span<Stage* const> stages, FrameRange at_least = {});

int count_steps(std::span<const Pass> passes);

// Runs the stages over the source, and records where the time goes. Throws Error, Cancelled or
// StreamEnded. A live source gets no backward pass.
void run_pipeline(FrameSource& source, Backend& backend, std::span<Stage* const> stages,
                  const RunOptions& options, Recorder& recorder);

}  // namespace phaselens
