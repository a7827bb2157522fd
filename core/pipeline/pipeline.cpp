#include "core/pipeline/pipeline.h"

#include <algorithm>
#include <chrono>

#include "core/base/error.h"
#include "core/base/rest.h"
#include "core/pipeline/prefetcher.h"

namespace phaselens {
namespace {

const Activity kPace{Phase::idle, "input", "wait for the frame's time"};

// Holds frames back to the clip's own timing, counted from the first frame it sees.
class Pacer {
 public:
  void wait_for(double clip_seconds, Recorder& recorder, const std::stop_token& stop) {
    const auto now = std::chrono::steady_clock::now();
    const auto offset =
        std::chrono::duration_cast<std::chrono::nanoseconds>(std::chrono::duration<double>(clip_seconds));
    if (!clip_start_) clip_start_ = now - offset;
    if (*clip_start_ + offset <= now) return;
    const ScopedSpan span(recorder, kPace);
    rest_for(*clip_start_ + offset - now, stop);
  }

 private:
  std::optional<std::chrono::steady_clock::time_point> clip_start_;
};

// However a run ends, the device falls idle before the stages give its memory back.
class RunGuard {
 public:
  RunGuard(Backend& backend, std::span<Stage* const> stages) : backend_(backend), stages_(stages) {}
  ~RunGuard() {
    backend_.end_run();
    for (Stage* stage : stages_) stage->end_run();
  }
  RunGuard(const RunGuard&) = delete;
  RunGuard& operator=(const RunGuard&) = delete;

 private:
  Backend& backend_;
  std::span<Stage* const> stages_;
};

// Empty if no frame can be left out.
std::vector<int> pick_frames(std::span<Stage* const> stages, FrameRange frames, Direction direction,
                             FrameRange forced) {
  if (frames == forced) return {};
  std::vector<FrameRange> needs(stages.size());
  std::ranges::transform(stages, needs.begin(), [&](const Stage* stage) { return stage->needs(direction); });
  std::vector<int> picked;
  for (int frame = frames.begin; frame < frames.end; ++frame) {
    bool is_needed = forced.contains(frame);
    for (std::size_t i = 0; i < stages.size(); ++i)
      is_needed = is_needed || (needs[i].contains(frame) && !stages[i]->skips(frame));
    if (is_needed) picked.push_back(frame);
  }
  return std::ssize(picked) == frames.count() ? std::vector<int>() : picked;
}

template <class AfterStep>
void run_pass(FrameSource& source, Backend& backend, std::span<Stage* const> stages, const Pass& pass,
              const RunOptions& options, Recorder& recorder, const AfterStep& after_step) {
  Prefetcher frames(source, pass, options.settings.integer("prefetch"), recorder, stages);
  for (Stage* stage : stages) stage->begin_pass(backend, pass, source.info().size);
  const bool with_color = std::ranges::any_of(stages, &Stage::uses_color);

  const bool with_planes = stages.empty() || std::ranges::any_of(stages, &Stage::uses_planes);
  const bool any_size = std::ranges::all_of(stages, &Stage::takes_any_size);
  const auto send = [&](const Frame& frame, int step) {
    if (!any_size) source.info().require_own_size(frame);
    if (with_planes) backend.send(frame, step, with_color);
  };

  Pacer pacer;
  std::optional<Frame> sent;
  for (int step = 0; step < pass.steps(); ++step) {
    if (options.paced) pacer.wait_for(source.seconds_at(pass.frame_at(step)), recorder, options.stop);
    const DeviceLockGuard lock(options.device_lock, recorder);
    throw_if_stopped(options.stop);
    if (!sent) {
      sent = frames.take(options.stop);
      send(*sent, recorder.current_step());
    }
    const Frame frame = *std::move(sent);
    backend.begin_step();
    for (Stage* stage : stages) stage->launch(frame, step);
    // The next upload overlaps this step's kernels, but finished work never waits on the decoder.
    sent = frames.take_if_ready();
    if (sent) send(*sent, recorder.current_step() + 1);
    backend.finish_step();
    for (Stage* stage : stages) stage->collect(frame, step);
    recorder.complete_step(frame.index);
    after_step();
  }
}

}  // namespace

const StageSpec& pipeline_spec() {
  static const StageSpec spec{
      "pipeline",
      "Pipeline",
      {{.name = "threads",
        .label = "Threads",
        .type = ParameterType::integer,
        .default_value = "0",
        .help = "Threads for the decoder and for CPU operators, or 0 for one per core",
        .maximum = 1024,
        .zero_means = "one per core"},
       {.name = "decoder",
        .label = "Decoder",
        .type = ParameterType::choice,
        .default_value = "cpu",
        .help = "nvdec decodes on an NVIDIA card and leaves the frames there",
        .choices = {"cpu", "nvdec"}},
       {.name = "prefetch",
        .label = "Prefetch",
        .type = ParameterType::integer,
        .default_value = "4",
        .help = "Frames decoded ahead on another thread, or 0 to decode in series",
        .maximum = 256,
        .unit = "frames",
        .zero_means = "off"},
       {.name = "staging",
        .label = "Staging",
        .type = ParameterType::choice,
        .default_value = "pinned",
        .help = "The host memory that frames are uploaded from",
        .choices = {"pinned", "pageable"}},
       {.name = "launch",
        .label = "Launch",
        .type = ParameterType::choice,
        .default_value = "async",
        .help = "blocking waits for each kernel, so that a stopwatch around the call reads its true time",
        .choices = {"async", "blocking"}},
       {.name = "warmup",
        .label = "Warm-up",
        .type = ParameterType::integer,
        .default_value = "1",
        .help = "Steps that are recorded and marked, but left out of the steady-state figures",
        .maximum = 1'000'000'000,
        .unit = "steps"}}};
  return spec;
}

std::vector<Pass> plan_passes(std::span<Stage* const> stages, FrameRange at_least) {
  std::vector<Pass> passes;
  for (const Direction direction : {Direction::forward, Direction::backward}) {
    const FrameRange forced = direction == Direction::forward ? at_least : FrameRange{};
    FrameRange frames = forced;
    for (const Stage* stage : stages) frames = hull(frames, stage->needs(direction));
    if (frames.count() > 0)
      passes.push_back({frames, direction, pick_frames(stages, frames, direction, forced)});
  }
  return passes;
}

int count_steps(std::span<const Pass> passes) {
  int steps = 0;
  for (const Pass& pass : passes) steps += pass.steps();
  return steps;
}

void run_pipeline(FrameSource& source, Backend& backend, std::span<Stage* const> stages,
                  const RunOptions& options, Recorder& recorder) {
  std::vector<Pass> passes = plan_passes(stages, options.at_least);
  if (source.info().is_live)
    std::erase_if(passes, [](const Pass& pass) { return pass.direction == Direction::backward; });
  const int total = count_steps(passes);
  const RunGuard guard(backend, stages);
  backend.begin_run(recorder,
                    {options.settings.integer("threads"), options.settings.text("staging") == "pinned",
                     options.settings.text("launch") == "blocking"});
  int done = 0;
  for (const Pass& pass : passes) {
    run_pass(source, backend, stages, pass, options, recorder, [&] {
      if (options.on_step) options.on_step(++done, total);
    });
  }
}

}  // namespace phaselens
