#pragma once

#include <deque>
#include <functional>

#include "core/pipeline/device_lock.h"
#include "core/pipeline/pass_plan.h"

namespace phaselens {

struct RunOptions {
  // Holds each frame back until its time in the clip, as a player does.
  bool paced = false;
  // Frames to go through even if no stage needs them.
  FrameRange at_least = {};
  std::stop_token stop = {};
  // If set, it is lent between steps to work that may come first.
  DeviceLock::Guard* lock = nullptr;
  // Called on the driving thread after each step, so it must be quick.
  std::function<void(int done, int total)> on_step = {};
};

// Stages on a backend. Their operators and memory last as long as it does, so that a repeat allocates
// nothing.
class Pipeline {
 public:
  // A stage comes after the one that it reads. All that it is given must outlive it.
  Pipeline(Backend& backend, std::span<Stage* const> stages, const PipelineParams& params,
           Recorder& recorder);
  ~Pipeline();
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  // As many as were asked for, or 1 if the device has no queue or some stage must wait for each frame.
  int frames_in_flight() const { return params_.in_flight; }

  // Runs the stages over the source, and records where the time goes. A live source gets no backward pass.
  // Throws Error, Cancelled or StreamEnded, and is then fit only to be destroyed.
  void run(FrameSource& source, const RunOptions& options);

 private:
  // The source's frames, or the pictures of one stage, and what those who read them want on the device.
  struct Channel {
    const Stage* maker = nullptr;
    bool with_planes = false;
    bool with_color = false;
    Frame frame = {};
  };

  struct Launched {
    Frame frame;
    int step = 0;
  };

  int channel_made_by(const Stage* stage) const;
  void begin_pass(const Pass& pass, Size picture);
  void run_pass(FrameSource& source, const Pass& pass, const RunOptions& options);
  void launch(const Frame& frame, int step);
  void finish_until(int most_unfinished);
  void lend_lock(const RunOptions& options, std::chrono::nanoseconds early_by);

  Backend& backend_;
  std::vector<Stage*> stages_;
  PipelineParams params_;
  Recorder& recorder_;
  std::vector<Channel> channels_{1};
  bool has_begun_ = false;
  std::deque<Launched> unfinished_;
  std::function<void()> after_step_;
};

// One run of a pipeline of its own.
void run_pipeline(FrameSource& source, Backend& backend, std::span<Stage* const> stages,
                  const RunOptions& options, Recorder& recorder, const PipelineParams& params = {});

}  // namespace phaselens
