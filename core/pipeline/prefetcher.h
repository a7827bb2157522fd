#pragma once

#include <condition_variable>
#include <deque>
#include <limits>
#include <optional>
#include <thread>

#include "core/pipeline/frame_cache.h"
#include "core/pipeline/stage.h"

namespace phaselens {

struct Prefetched {
  Frame frame;
  bool is_staged = false;
};

// Delivers a pass's frames in order, decoded up to `depth` ahead on its own thread. With depth 0 it
// decodes on the caller's thread, and a live source has a queue of its own. The source is its own until it is
// destroyed.
class Prefetcher {
 public:
  Prefetcher(FrameSource& source, const Pass& pass, int depth, Recorder& recorder,
             std::span<Stage* const> readers = {});

  // Waits for the next frame. Throws what the decoder threw, or Cancelled.
  Prefetched take(const std::stop_token& stop);

  // The next frame, if it is decoded already.
  std::optional<Prefetched> take_if_decoded(const std::stop_token& stop);

  // From now on a third thread stages each frame that is next in line, unless decoding is in series.
  void stage_with(Backend::Stager stager);

 private:
  Frame decode(int step, const Lane& lane, const std::stop_token& stop);
  void record_cpu_time(int step, Nanoseconds start);
  Frame receive(int step, const std::stop_token& stop);
  void decode_ahead(const std::stop_token& stop);
  void stage_ahead(const Backend::Stager& stager, const std::stop_token& stop);
  void wait_until(const std::function<bool()>& condition, const Activity& activity,
                  std::unique_lock<std::mutex>& lock, const std::stop_token& stop);

  FrameSource& source_;
  FrameCache cache_;
  Pass pass_;
  std::size_t depth_;
  Recorder& recorder_;
  std::span<Stage* const> readers_;
  int first_step_;
  int next_serial_step_ = 0;
  std::vector<std::pair<Lane, Nanoseconds>> cpu_lanes_;  // each with the end of its last span

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Prefetched> decoded_;
  int taken_steps_ = 0;
  int staged_steps_ = std::numeric_limits<int>::max();  // all of them, until there is a stager
  std::exception_ptr failure_;
  std::jthread decoder_;
  std::jthread stager_;
};

}  // namespace phaselens
