#include "core/run/runner.h"

#include <fmt/core.h>

#include "core/base/device_error.h"
#include "core/inference/session_cache.h"
#include "core/pipeline/pipeline.h"
#include "core/run/assembly.h"
#include "core/run/contention_monitor.h"
#include "core/run/cures.h"
#include "core/run/saved_setup.h"

namespace phaselens {
namespace {

using Priority = DeviceLock::Priority;

const Activity kWaitForLock{Phase::idle, "window", "wait for other work to end"};

// Gives a device back to its pool, unless it has failed in work that was watched.
class BackendLease {
 public:
  explicit BackendLease(BackendPool& pool) : pool_(pool) {}
  ~BackendLease() {
    if (backend_ && !has_failed_) pool_.give_back(std::move(backend_));
  }
  BackendLease(const BackendLease&) = delete;
  BackendLease& operator=(const BackendLease&) = delete;

  Backend& open(const std::string& name, Recorder& recorder) {
    return *(backend_ = pool_.take(name, recorder));
  }

  void watch(const std::function<void()>& work) {
    try {
      work();
    } catch (const DeviceError&) {
      has_failed_ = true;
      throw;
    }
  }

 private:
  BackendPool& pool_;
  std::unique_ptr<Backend> backend_;
  bool has_failed_ = false;
};

Priority priority_of(const RunRequest& request) {
  if (request.purpose == Purpose::export_file) return Priority::background;
  return request.is_playback ? Priority::playback : Priority::measure;
}

std::unique_ptr<FrameSource> make_source(const RunRequest& request, const PipelineParams& params,
                                         Backend& backend) {
  const ReaderMaker usual = [&] {
    if (params.uses_nvdec) return request.clip.make_nvdec_reader(backend.nvdec_target());
    // With several threads FFmpeg works ahead, which blurs each frame's own cost. Playback has time to spare,
    // so unless told otherwise it uses one.
    constexpr Size kLargestForOneThread{1920, 1088};
    const bool is_easy =
        request.is_playback && request.clip.info().size.area() <= kLargestForOneThread.area();
    return request.clip.make_reader(params.threads == 0 && is_easy ? 1 : params.threads);
  };
  return request.make_source ? request.make_source(usual) : usual();
}

void hand_over_results(Assembly& assembly, const RunObserver& observer) {
  std::vector<FrameResult> results = assembly.take_results();
  if (results.empty()) return;
  const int frame = results.front().frame;
  observer.on_results(frame, std::move(results));
}

void run_until_stream_ends(const std::function<void()>& run) {
  try {
    run();
  } catch (const StreamEnded&) {
    return;
  } catch (const Cancelled&) {
    return;
  }
}

StageReport report_serial_steps(const DeviceInfo& device) {
  return {.warnings = {fmt::format("Only one frame was in flight, since {}.",
                                   device.has_queues() ? "a stage here must wait for each frame"
                                                       : "the cpu device has no queue")}};
}

RunDescription describe_request(const RunRequest& request, const std::string& device,
                                const Registry& registry) {
  Setup setup = request.setup;
  setup.device = device;
  RunDescription description{request.clip.info().path, static_cast<int>(setup.queries.size())};
  std::vector<const Settings*> all = running_order(setup, registry);
  all.push_back(&setup.pipeline);
  for (const Settings* settings : all)
    description.settings.push_back({settings->spec().id, save_stage(*settings, true, setup).values});
  description.remedies = find_remedies(setup, registry);
  return description;
}

}  // namespace

// The tasks and operators of the last preview, for any frame of its clip.
class Runner::Preview {
 public:
  Preview(Runner& runner, const RunRequest& first, const std::stop_token& stop)
      : clip_(first.clip.shared_from_this()),
        request_{first.clip, for_whole_clip(first), Purpose::preview},
        lease_(runner.preview_backends_) {
    const std::stop_callback link(stop, [this] { stop_.request_stop(); });
    params_ = PipelineParams::from(request_.setup.pipeline);
    // Its frames come one at a time, and decoded.
    params_.prefetch = 0;
    params_.in_flight = 1;
    params_.uses_nvdec = false;
    const RunObserver wants_results{.on_results = [](int, const std::vector<FrameResult>&) {}};
    assembly_.emplace(
        request_, wants_results, runner.registry_,
        NetworkHost{untimed_, params_.threads, stop_.get_token(), nullptr, runner.sessions_.get()},
        runner.shared_);
    backend_ = &lease_.open(runner.device_for(request_.setup), untimed_);
    lease_.watch([&] { pipeline_.emplace(*backend_, assembly_->stages(), params_, untimed_); });
  }

  // One that has left a stage out is made anew, since the stage's files may have been mended.
  bool serves(const RunRequest& request) const {
    return &request.clip == clip_.get() && for_whole_clip(request) == request_.setup &&
           !stop_.stop_requested() && assembly_->failures().empty();
  }

  RunOutcome run(const RunRequest& request, const RunObserver& observer) {
    const std::stop_callback link(request.stop, [this] { stop_.request_stop(); });
    for (Stage* stage : assembly_->stages()) stage->set_frames(request.setup.frames);
    const std::unique_ptr<FrameSource> source = make_source(request, params_, *backend_);
    lease_.watch([&] {
      pipeline_->run(*source, {.stop = request.stop,
                               .on_step = [&](int, int) { hand_over_results(*assembly_, observer); }});
    });
    return {backend_->info().id, request.setup.frames, {}, assembly_->failures()};
  }

 private:
  // A live stream has no whole, so there each frame is a setup of its own.
  static Setup for_whole_clip(const RunRequest& request) {
    Setup setup = request.setup;
    if (!request.clip.info().is_live) setup.frames = request.clip.info().all_frames();
    setup.queries.clear();
    return setup;
  }

  std::shared_ptr<const Clip> clip_;
  RunRequest request_;
  PipelineParams params_;
  std::stop_source stop_;
  Recorder untimed_{0, false};
  BackendLease lease_;
  Backend* backend_ = nullptr;
  std::optional<Assembly> assembly_;
  std::optional<Pipeline> pipeline_;
};

Runner::Runner(const Registry& registry, const DeviceCatalog& catalog)
    : registry_(registry), catalog_(catalog), sessions_(std::make_unique<SessionCache>()) {}

Runner::~Runner() = default;

RunOutcome Runner::run(const RunRequest& request, const RunObserver& observer) {
  return request.purpose == Purpose::preview ? run_preview(request, observer) : run_whole(request, observer);
}

// A method that exists only on the CPU decides what `auto` means.
std::string Runner::device_for(const Setup& setup) const {
  return setup.device == "auto" && !can_run_on(setup, Family::device, registry_) ? "cpu" : setup.device;
}

RunOutcome Runner::run_preview(const RunRequest& request, const RunObserver& observer) {
  DeviceLock::Guard guard(lock_, Priority::preview);
  guard.lock(request.stop, observer.on_long_wait);
  // It is put back only after a run that went well.
  std::unique_ptr<Preview> preview = std::move(preview_);
  if (!preview || !preview->serves(request)) {
    preview.reset();
    preview = std::make_unique<Preview>(*this, request, request.stop);
  }
  RunOutcome outcome = preview->run(request, observer);
  preview_ = std::move(preview);
  return outcome;
}

void Runner::drop_preview() { preview_.reset(); }

RunOutcome Runner::run_whole(const RunRequest& request, const RunObserver& observer) {
  const Setup& setup = request.setup;
  const bool is_live = request.clip.info().is_live;
  const PipelineParams params = PipelineParams::from(setup.pipeline);
  Recorder untimed(0, false);
  Recorder& recorder = request.recorder != nullptr ? *request.recorder : untimed;
  DeviceLock::Guard guard(lock_, priority_of(request));
  if (!guard.try_lock()) {
    const ScopedSpan span(recorder, kWaitForLock);
    guard.lock(request.stop);
  }
  std::optional<ContentionMonitor> contention;
  if (request.recorder != nullptr) contention.emplace(recorder);
  // Networks may hold on to the device, so it outlasts the assembly.
  BackendLease lease(backends_);
  Assembly assembly(request, observer, registry_,
                    {recorder, params.threads, request.stop, nullptr, sessions_.get()}, shared_);
  RunOptions options{.paced = request.is_playback && !is_live, .stop = request.stop, .lock = &guard};
  if (is_live || request.is_playback || assembly.stages().empty()) options.at_least = setup.frames;

  const std::vector<Pass> passes = plan_passes(assembly.stages(), options.at_least);
  const int steps = std::max(1, count_steps(passes));
  const int repeats =
      std::max(request.repeats, request.least_steps > 0 ? divide_up(request.least_steps, steps) : 1);
  if (observer.on_ready) observer.on_ready(assembly.files(), passes);
  std::int64_t done = 0;
  options.on_step = [&](int /*done_in_repeat*/, int total) {
    hand_over_results(assembly, observer);
    ++done;
    if (observer.on_step) observer.on_step(done, std::int64_t{total} * repeats);
  };

  Backend& backend = lease.open(device_for(setup), recorder);
  RunOutcome outcome{backend.info().id, setup.frames};
  RunDescription description = describe_request(request, outcome.device, registry_);
  recorder.describe_run(std::make_shared<const RunDescription>(description));
  lease.watch([&] {
    const std::unique_ptr<FrameSource> source = make_source(request, params, backend);
    Pipeline pipeline(backend, assembly.stages(), params, recorder);
    if (pipeline.frames_in_flight() < params.in_flight)
      outcome.reports.push_back(report_serial_steps(backend.info()));
    if (is_live && request.ends_with_stream) {
      run_until_stream_ends([&] { pipeline.run(*source, options); });
      outcome.frames.end = setup.frames.begin + static_cast<int>(done);
      return;
    }
    for (int repeat = 0; repeat < repeats; ++repeat, recorder.next_run()) {
      pipeline.run(*source, options);
      assembly.end_repeat();
    }
  });
  contention.reset();
  if (outcome.frames.count() == 0)
    throw Error(request.clip.info().path + ": it stopped before the first frame that was asked for.");
  std::ranges::move(assembly.finish(outcome.frames), std::back_inserter(outcome.reports));
  if (observer.add_reports) observer.add_reports(outcome);
  description.reports = outcome.reports;
  if (request.recorder != nullptr) description.memory_bytes_per_second = backend.memory_rate();
  recorder.describe_run(std::make_shared<const RunDescription>(std::move(description)));
  return outcome;
}

void Runner::measure_on(const std::string& device, const std::stop_token& stop,
                        const std::function<void(Backend&)>& study) {
  DeviceLock::Guard guard(lock_, Priority::measure);
  guard.lock(stop);
  Recorder untimed(0, false);
  BackendLease lease(backends_);
  Backend& backend = lease.open(device, untimed);
  lease.watch([&] { study(backend); });
}

void Runner::in_background(const std::stop_token& stop, const std::function<void()>& work) {
  DeviceLock::Guard guard(lock_, Priority::background);
  guard.lock(stop);
  work();
}

}  // namespace phaselens
