#include "core/pipeline/pipeline.h"

#include <utility>

#include "core/base/error.h"
#include "core/base/rest.h"
#include "core/pipeline/prefetcher.h"

namespace phaselens {
namespace {

using std::chrono::nanoseconds;

const Activity kPace{Phase::idle, "input", "wait for the frame's time"};
const Activity kWaitForLock{Phase::idle, "window", "wait while a preview or export runs"};

// Tells how early a frame is by the clip's own timing, counted from the first frame it sees.
class Pacer {
 public:
  nanoseconds early_by(double clip_seconds) {
    const auto now = std::chrono::steady_clock::now();
    const auto offset = std::chrono::duration_cast<nanoseconds>(std::chrono::duration<double>(clip_seconds));
    if (!clip_start_) clip_start_ = now - offset;
    return *clip_start_ + offset - now;
  }

 private:
  std::optional<std::chrono::steady_clock::time_point> clip_start_;
};

class ScopedRange {
 public:
  ScopedRange(Backend& backend, const Stage& stage) : backend_(backend) { backend.push_range(stage.name()); }
  ~ScopedRange() { backend_.pop_range(); }
  ScopedRange(const ScopedRange&) = delete;
  ScopedRange& operator=(const ScopedRange&) = delete;

 private:
  Backend& backend_;
};

}  // namespace

Pipeline::Pipeline(Backend& backend, std::span<Stage* const> stages, const PipelineParams& params,
                   Recorder& recorder)
    : backend_(backend), stages_(stages.begin(), stages.end()), params_(params), recorder_(recorder) {
  if (!backend.info().has_queues() || !std::ranges::all_of(stages, &Stage::overlaps_steps))
    params_.in_flight = 1;
  for (const Stage* stage : stages) {
    if (stage->makes_picture()) channels_.push_back({stage});
  }
  try {
    backend.begin_run(recorder, params_);
  } catch (...) {
    backend.end_run();
    throw;
  }
}

// However a run ends, the device falls idle before the stages give its memory back.
Pipeline::~Pipeline() {
  recorder_.work_ahead(0);
  backend_.end_run();
  for (Stage* stage : stages_) stage->end_run();
}

int Pipeline::channel_made_by(const Stage* stage) const {
  const auto found = std::ranges::find(channels_, stage, &Channel::maker);
  return found != channels_.end() ? static_cast<int>(found - channels_.begin()) : 0;
}

void Pipeline::run(FrameSource& source, const RunOptions& options) {
  std::vector<Pass> passes = plan_passes(stages_, options.at_least);
  if (source.info().is_live)
    std::erase_if(passes, [](const Pass& pass) { return pass.direction == Direction::backward; });
  after_step_ = [&options, done = 0, total = count_steps(passes)]() mutable {
    if (options.on_step) options.on_step(++done, total);
  };
  for (const Pass& pass : passes) run_pass(source, pass, options);
}

void Pipeline::begin_pass(const Pass& pass, Size picture) {
  for (Channel& channel : channels_) channel = {channel.maker, stages_.empty()};
  const bool is_first = !std::exchange(has_begun_, true);
  for (Stage* stage : stages_) {
    const int input = channel_made_by(stage->input());
    backend_.choose_channel(input);
    if (is_first) stage->begin_run(backend_, picture);
    stage->begin_pass(backend_, pass, picture);
    channels_[input].with_planes |= stage->uses_planes();
    channels_[input].with_color |= stage->uses_color();
  }
}

void Pipeline::run_pass(FrameSource& source, const Pass& pass, const RunOptions& options) {
  const ClipInfo& clip = source.info();
  Prefetcher frames(source, pass, params_.prefetch, recorder_, stages_);
  begin_pass(pass, clip.size);
  const bool with_planes = channels_[0].with_planes;
  const bool with_color = channels_[0].with_color;
  const bool any_size = std::ranges::all_of(stages_, &Stage::takes_any_size);
  const auto send = [&](const Prefetched& next, int step) {
    if (!any_size) clip.require_own_size(next.frame);
    if (with_planes) backend_.send(next.frame, step, with_color, next.is_staged);
  };

  Pacer pacer;
  std::optional<Prefetched> sent;
  for (int step = 0; step < pass.steps(); ++step) {
    lend_lock(options,
              options.paced ? pacer.early_by(source.seconds_at(pass.frame_at(step))) : nanoseconds());
    throw_if_stopped(options.stop);
    if (!sent) {
      sent = frames.take(options.stop);
      send(*sent, recorder_.current_step());
    }
    // The first frame has shown how much memory staging takes.
    if (step == 0 && with_planes) frames.stage_with(backend_.make_stager(with_color));
    launch(sent->frame, step);
    // The next upload overlaps this step's kernels, but finished work never waits on the decoder.
    sent = frames.take_if_decoded(options.stop);
    if (sent) send(*sent, recorder_.current_step() + 1);
    // A live source's next frame may be long in coming.
    finish_until(clip.is_live ? 0 : params_.in_flight - 1);
  }
  finish_until(0);
}

void Pipeline::launch(const Frame& frame, int step) {
  backend_.begin_step();
  channels_[0].frame = frame;
  for (Stage* stage : stages_) {
    const int input = channel_made_by(stage->input());
    backend_.choose_channel(input);
    const ScopedRange range(backend_, *stage);
    stage->launch(channels_[input].frame, step);
    const int output = channel_made_by(stage);
    if (output == 0) continue;
    Channel& channel = channels_[output];
    const std::optional<Frame> picture = stage->picture(channels_[input].frame);
    channel.frame = picture.value_or(frame);
    if (picture && channel.with_planes) backend_.hand_on(output, *picture, channel.with_color);
  }
  backend_.end_step();
  unfinished_.push_back({frame, step});
}

void Pipeline::finish_until(int most_unfinished) {
  recorder_.work_ahead(0);
  for (; std::ssize(unfinished_) > most_unfinished; unfinished_.pop_front()) {
    const auto& [frame, step] = unfinished_.front();
    backend_.finish_step();
    for (Stage* stage : stages_) {
      const ScopedRange range(backend_, *stage);
      stage->collect(frame, step);
    }
    recorder_.complete_step(frame.index);
    after_step_();
  }
  recorder_.work_ahead(static_cast<int>(unfinished_.size()));
}

// Nothing is left in flight meanwhile, so that other work cannot lengthen a kernel of ours.
void Pipeline::lend_lock(const RunOptions& options, nanoseconds early_by) {
  const bool is_early = early_by > nanoseconds();
  if (!is_early && (options.lock == nullptr || !options.lock->is_wanted())) return;
  const auto due = std::chrono::steady_clock::now() + early_by;
  finish_until(0);
  if (options.lock != nullptr) options.lock->unlock();
  if (is_early) {
    const ScopedSpan span(recorder_, kPace);
    rest_for(due - std::chrono::steady_clock::now(), options.stop);
  }
  if (options.lock == nullptr || options.lock->try_lock()) return;
  const ScopedSpan span(recorder_, kWaitForLock);
  options.lock->lock(options.stop);
}

void run_pipeline(FrameSource& source, Backend& backend, std::span<Stage* const> stages,
                  const RunOptions& options, Recorder& recorder, const PipelineParams& params) {
  Pipeline(backend, stages, params, recorder).run(source, options);
}

}  // namespace phaselens
