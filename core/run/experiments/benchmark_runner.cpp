#include "core/run/experiments/benchmark_runner.h"
#include "core/profile/summary.h"

namespace phaselens {
namespace {

// A setting named so is memory that carries results from one run to the next, which would then do less work.
Setup without_caches(Setup setup) {
  for (Settings& stage : setup.stages) {
    for (const Parameter& parameter : stage.spec().parameters) {
      if (parameter.name.ends_with("-cache")) stage.set(parameter.name, "0");
    }
  }
  return setup;
}

}  // namespace

Profile BenchmarkRunner::measure(const Clip& clip, const Setup& setup) {
  constexpr int kLeastSteps = 4;
  Recorder recorder(PipelineParams::from(setup.pipeline).warmup);
  runner_.run({.clip = clip,
               .setup = without_caches(setup),
               .stop = stop_,
               .recorder = &recorder,
               .least_steps = kLeastSteps});
  return recorder.finish();
}

Outputs BenchmarkRunner::outputs(const Clip& clip, const Setup& setup) {
  constexpr int kCheckedFrames = 3;
  Outputs outputs{empty_tracks(setup.queries.size(), setup.frames), {}};
  RunRequest request{clip, without_caches(setup), Purpose::export_file, stop_};
  runner_.run(request, {.on_sample = [&](int query, int frame, const TrackSample& sample) {
                outputs.tracks[query].set(frame, sample);
              }});
  request.setup.queries.clear();
  if (running_order(request.setup, registry()).empty()) return outputs;
  // The last frames, since a motion mask has nothing to go by on the first.
  request.setup.frames.begin = std::max(setup.frames.begin, setup.frames.end - kCheckedFrames);
  runner_.run(request, {.on_results = [&](int /*frame*/, const std::vector<FrameResult>& results) {
                outputs.stages.resize(results.size());
                for (std::size_t stage = 0; stage < results.size(); ++stage)
                  std::ranges::copy(results[stage].output, std::back_inserter(outputs.stages[stage]));
              }});
  return outputs;
}

double working_ms(const Profile& profile, int first_step, int end_step) {
  Nanoseconds time = profile.steps[end_step - 1].end - profile.steps[first_step].start;
  for (const Span& span : profile.spans) {
    if (span.phase == Phase::idle && span.step >= first_step && span.step < end_step) time -= span.duration();
  }
  return to_milliseconds(time);
}

double mean_frame_ms(const Profile& profile) {
  const Summary summary = Analysis(profile).summary();
  return summary.steady.frames > 0 ? summary.steady.working_ms() : whole_run_ms(profile) / summary.frames;
}

double whole_run_ms(const Profile& profile) {
  return working_ms(profile, 0, static_cast<int>(profile.steps.size()));
}

}  // namespace phaselens
