#include "core/profile/frames.h"

#include <algorithm>

namespace phaselens {
namespace {

void add_phases(PerPhase<Nanoseconds>& sum, const PerPhase<Nanoseconds>& more) {
  for (const Phase phase : kPhases) sum[phase] += more[phase];
}

void add_symptoms(Symptoms& sum, const Symptoms& more) {
  sum.device_kernels += more.device_kernels;
  sum.round_trips += more.round_trips;
  for (const auto time :
       {&Symptoms::refilling, &Symptoms::short_gaps, &Symptoms::compiling, &Symptoms::pageable,
        &Symptoms::communicating, &Symptoms::launching, &Symptoms::host_work})
    sum.*time += more.*time;
}

void add_step(StepTiming& frame, const StepTiming& step) {
  frame.step.end += step.step.wall();
  add_phases(frame.wall, step.wall);
  add_phases(frame.busy, step.busy);
  for (const auto amount :
       {&StepTiming::launch, &StepTiming::launch_only, &StepTiming::synchronized, &StepTiming::device_events,
        &StepTiming::upload_bytes, &StepTiming::download_bytes})
    frame.*amount += step.*amount;
  add_symptoms(frame.symptoms, step.symptoms);
  for (const StageShare& share : step.by_stage) {
    auto known = std::ranges::find(frame.by_stage, share.stage, &StageShare::stage);
    if (known == frame.by_stage.end()) known = frame.by_stage.insert(known, {share.stage});
    add_phases(known->wall, share.wall);
  }
}

}  // namespace

bool PassFinder::is_backward(const Step& step) {
  is_backward_ = has_passes_ && step.run == last_.run && (is_backward_ || step.frame <= last_.frame);
  last_ = step;
  return is_backward_;
}

std::vector<StepTiming> sum_into_frames(std::span<const StepTiming> steps, Origin origin) {
  std::vector<StepTiming> frames;
  frames.reserve(steps.size());
  PassFinder passes(origin);
  // The repeat's forward pass, whose frames are in order.
  std::span<StepTiming> forward;
  for (const StepTiming& timing : steps) {
    const Step& step = timing.step;
    if (!passes.is_backward(step)) {
      const bool goes_on = !forward.empty() && forward.back().step.run == step.run;
      frames.push_back(timing);
      forward = std::span(frames).last(goes_on ? forward.size() + 1 : 1);
      continue;
    }
    const auto visited =
        std::ranges::lower_bound(forward, step.frame, {}, [](const StepTiming& t) { return t.step.frame; });
    if (visited != forward.end() && visited->step.frame == step.frame) {
      add_step(*visited, timing);
    } else {
      frames.push_back(timing);
    }
  }
  return frames;
}

}  // namespace phaselens
