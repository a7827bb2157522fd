#pragma once

#include "core/run/setup.h"

namespace phaselens {

using ReaderMaker = std::function<std::unique_ptr<FrameSource>()>;

struct RunRequest {
  // For a preview, a shared pointer must own it.
  const Clip& clip;
  Setup setup;
  Purpose purpose = Purpose::measure;
  std::stop_token stop = {};
  // Gets the spans of a measured run.
  Recorder* recorder = nullptr;
  // By a stage's id, where its results go.
  std::map<std::string, std::string> outputs = {};
  // Likewise, where its network's outputs go as they are.
  std::map<std::string, std::string> raw_outputs = {};
  int repeats = 1;
  // It repeats further until it has done so many steps.
  int least_steps = 0;
  // Goes through every frame at the clip's own pace, and gives way to other work.
  bool is_playback = false;
  // A live stream that ends or is stopped then ends the run as if it were complete.
  bool ends_with_stream = false;
  // If set, it gives the frames, in place of the usual reader or on top of it.
  std::function<std::unique_ptr<FrameSource>(const ReaderMaker& usual)> make_source = {};
};

struct RunOutcome {
  std::string device;
  // Of a live stream, those that came.
  FrameRange frames;
  // None for a preview.
  std::vector<StageReport> reports = {};
  // Why a preview has left a stage out.
  std::vector<std::string> failures = {};
};

// Any may be empty. All are called on the thread that runs the request.
struct RunObserver {
  // Before the device is opened, with what the stages read besides the clip and the paths in their settings,
  // and the passes of one repeat.
  std::function<void(const std::vector<std::string>& files, const std::vector<Pass>& passes)> on_ready = {};
  // After each step, with the counts of all repeats. It must be quick.
  std::function<void(std::int64_t done, std::int64_t total)> on_step = {};
  SampleSink on_sample = {};
  // Each frame of the source, as a part of its step.
  std::function<void(const Frame&)> on_frame = {};
  // What there is to show of a frame, in the stages' running order. Asking for it changes a run's work.
  std::function<void(int frame, std::vector<FrameResult>)> on_results = {};
  // For each second that a preview has to wait, as for a run's start-up. It may throw to give up.
  std::function<void()> on_long_wait = {};
  // After the last step, for reports that only the caller can make. They are kept with the run's own.
  std::function<void(RunOutcome&)> add_reports = {};
};

}  // namespace phaselens
