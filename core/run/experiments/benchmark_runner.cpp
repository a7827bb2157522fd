#include "core/run/experiments/benchmark_runner.h"

#include "core/run/assembly.h"
#include "core/run/preview.h"

namespace phaselens {

Profile BenchmarkRunner::run(const Clip& clip, const Setup& setup, int least_steps,
                             std::vector<Track>* tracks) {
  Recorder recorder(setup.pipeline.integer("warmup"));
  TrackStage::Sink keep;
  if (tracks != nullptr)
    keep = [&](int query, int frame, const TrackSample& sample) { (*tracks)[query].set(frame, sample); };
  Assembly assembly(setup, clip, recorder, keep, {}, stop_);
  std::unique_ptr<Backend>& backend = backends_[setup.device];
  if (!backend) backend = open_timed(catalog_, setup.device, recorder);
  const std::unique_ptr<FrameSource> source = make_reader_for(clip, *backend, setup.pipeline);
  const RunOptions options{.at_least = assembly.stages().empty() ? setup.frames : FrameRange(),
                           .stop = stop_};
  for (int repeat = 0; repeat < least_steps && recorder.current_step() < least_steps;
       ++repeat, recorder.next_run())
    run_pipeline(*source, *backend, assembly.stages(), options, recorder,
                 PipelineParams::from(setup.pipeline));
  assembly.record_node_times();
  return recorder.finish();
}

Profile BenchmarkRunner::measure(const Clip& clip, const Setup& setup) {
  constexpr int kLeastSteps = 4;
  return run(clip, setup, kLeastSteps, nullptr);
}

Outputs BenchmarkRunner::outputs(const Clip& clip, const Setup& setup) {
  constexpr int kCheckedFrames = 3;
  Outputs outputs{empty_tracks(setup.queries.size(), setup.frames),
                  std::vector<std::vector<float>>(setup.stages.size())};
  run(clip, setup, 1, &outputs.tracks);
  if (setup.stages.empty()) return outputs;
  // The last frames, since a motion mask has nothing to go by on the first.
  const FrameRange checked{std::max(setup.frames.begin, setup.frames.end - kCheckedFrames), setup.frames.end};
  Backend& backend = *backends_.at(setup.device);
  make_results(clip, *make_reader_for(clip, backend, setup.pipeline), backend, setup.stages, checked, stop_,
               [&](int /*frame*/, const std::vector<FrameResult>& results) {
                 for (std::size_t stage = 0; stage < results.size(); ++stage)
                   std::ranges::copy(results[stage].output, std::back_inserter(outputs.stages[stage]));
               });
  return outputs;
}

double mean_frame_ms(const Profile& profile) {
  auto first = std::ranges::find(profile.steps, false, &Step::warmup);
  if (first == profile.steps.end()) first = profile.steps.begin();
  return to_milliseconds(profile.steps.back().end - first->start) /
         static_cast<double>(profile.steps.end() - first);
}

double whole_run_ms(const Profile& profile) {
  return to_milliseconds(profile.steps.back().end - profile.steps.front().start);
}

}  // namespace phaselens
