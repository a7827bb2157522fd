#include "core/pipeline/prefetcher.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/thread_pool.h"
#include "core/base/threaded_source.h"
#include "core/profile/decode_cpu_time.h"

namespace phaselens {
namespace {

const Activity kDecode{Phase::decode, "input", "decode"};
const Activity kWaitForDecoder{Phase::decode, "input", "wait for decoder"};
const Activity kWaitForStager{Phase::host, "input", "wait for staging"};
const Activity kWaitForLiveFrame{Phase::idle, "input", "wait for a live frame"};
const Lane kDecoderLane{"decoder", LaneKind::worker};

}  // namespace

Prefetcher::Prefetcher(FrameSource& source, const Pass& pass, int depth, Recorder& recorder,
                       std::span<Stage* const> readers)
    : source_(source),
      cache_(source),
      pass_(pass),
      depth_(source.info().is_live ? 0 : depth),
      recorder_(recorder),
      readers_(pass.direction == Direction::forward ? readers : std::span<Stage* const>()),
      first_step_(recorder.current_step()) {
  if (depth_ > 0) decoder_ = std::jthread([this](const std::stop_token& stop) { decode_ahead(stop); });
}

Prefetched Prefetcher::take(const std::stop_token& stop) {
  if (source_.info().is_live) return {receive(next_serial_step_++, stop)};
  if (depth_ == 0) return {decode(next_serial_step_++, driver_lane(), stop)};
  {
    std::unique_lock lock(mutex_);
    wait_until([this] { return !decoded_.empty() || failure_; }, kWaitForDecoder, lock, stop);
    if (decoded_.empty()) std::rethrow_exception(failure_);
  }
  return *take_if_decoded(stop);
}

void Prefetcher::wait_until(const std::function<bool()>& condition, const Activity& activity,
                            std::unique_lock<std::mutex>& lock, const std::stop_token& stop) {
  if (condition()) return;
  const ScopedSpan span(recorder_, activity);
  if (!changed_.wait(lock, stop, condition)) throw Cancelled();
}

// Staging is waited for. A frame that was passed over here would leave the next too little time as well, and
// no upload would ever run ahead.
std::optional<Prefetched> Prefetcher::take_if_decoded(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (decoded_.empty()) return std::nullopt;
  wait_until([this] { return staged_steps_ > taken_steps_; }, kWaitForStager, lock, stop);
  Prefetched next = std::move(decoded_.front());
  decoded_.pop_front();
  ++taken_steps_;
  lock.unlock();
  changed_.notify_all();
  return next;
}

void Prefetcher::stage_with(Backend::Stager stager) {
  if (!stager || depth_ == 0) return;
  const std::scoped_lock lock(mutex_);
  staged_steps_ = taken_steps_;
  stager_ = std::jthread(
      [this, stager = std::move(stager)](const std::stop_token& stop) { stage_ahead(stager, stop); });
}

void Prefetcher::stage_ahead(const Backend::Stager& stager, const std::stop_token& stop) {
  yield_to_waker();
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !decoded_.empty() && staged_steps_ == taken_steps_; })) {
    // It stays in its place until it is counted as staged.
    Prefetched& next = decoded_.front();
    const int step = first_step_ + staged_steps_;
    lock.unlock();
    try {
      next.is_staged = stager(next.frame, step);
    } catch (const std::exception&) {
      // The driving thread then stages it, and meets the failure where it can be reported.
      next.is_staged = false;
    }
    lock.lock();
    ++staged_steps_;
    changed_.notify_all();
  }
}

Frame Prefetcher::decode(int step, const Lane& lane, const std::stop_token& stop) {
  const ScopedSpan span(recorder_, kDecode, lane, first_step_ + step);
  const int index = pass_.frame_at(step);
  Frame frame = pass_.direction == Direction::forward
                    ? source_.read(index, stop)
                    : cache_.read_backwards(index, pass_.frames.begin, stop);
  if (recorder_.keeps_spans()) record_cpu_time(first_step_ + step, span.start());
  return frame;
}

void Prefetcher::record_cpu_time(int step, Nanoseconds start) {
  auto* threaded = dynamic_cast<ThreadedSource*>(&source_);
  const std::optional<ThreadedWork> work =
      threaded != nullptr ? threaded->take_threaded_work() : std::nullopt;
  if (!work) return;
  const Nanoseconds end = std::max(start, host_now() - work->waited) + work->on_threads;
  // Threads work side by side, so these spans may overlap, which those of one lane must not.
  auto lane = std::ranges::find_if(cpu_lanes_, [&](const auto& used) { return used.second <= start; });
  if (lane == cpu_lanes_.end()) {
    const Label name(fmt::format("decoder CPU {}", cpu_lanes_.size() + 1));
    lane = cpu_lanes_.insert(lane, {{name, LaneKind::worker}, 0});
  }
  lane->second = end;
  recorder_.add(make_span(lane->first, kDecodeCpuTime, step, start, end));
}

Frame Prefetcher::receive(int step, const std::stop_token& stop) {
  const ScopedSpan span(recorder_, kWaitForLiveFrame);
  Frame frame = source_.read(pass_.frame_at(step), stop);
  const DecodeTime decoded = source_.last_decode_time();
  recorder_.add(make_span(kDecoderLane, kDecode, first_step_ + step, decoded.start, decoded.end));
  return frame;
}

void Prefetcher::decode_ahead(const std::stop_token& stop) {
  yield_to_waker();
  try {
    for (int step = 0; step < pass_.steps(); ++step) {
      Frame frame = decode(step, kDecoderLane, stop);
      for (Stage* reader : readers_) reader->read_ahead(frame, kDecoderLane, first_step_ + step);
      std::unique_lock lock(mutex_);
      decoded_.push_back({std::move(frame)});
      changed_.notify_all();
      changed_.wait(lock, stop, [&] { return decoded_.size() < depth_; });
      if (stop.stop_requested()) return;
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
    changed_.notify_all();
  }
}

}  // namespace phaselens
