#include "ui/model/run_job.h"

#include <thread>
#include <utility>

#include "core/base/rest.h"
#include "core/base/thread_pool.h"
#include "core/ops/track/compute/track_metrics.h"
#include "core/run/assembly.h"

namespace phaselens::ui {
namespace {

constexpr Nanoseconds kReportInterval = 60'000'000;
// A live run's reports bring the pictures too.
constexpr Nanoseconds kLiveReportInterval = 15'000'000;
// Summaries of a very long run get slow, and must not take a core from it.
constexpr int kRestPerReport = 10;
// A stage goes over a still picture this often, so that there are warm frames to chart.
constexpr int kRepeatsOfAStill = 10;

// A live stream, numbered on from the picture on show, with each frame noted for the window.
class ResumedStream final : public FrameSource {
 public:
  ResumedStream(std::unique_ptr<FrameSource> stream, std::optional<Frame> first, std::optional<Frame>& latest)
      : stream_(std::move(stream)), first_(std::move(first)), latest_(latest) {}

  const ClipInfo& info() const override { return stream_->info(); }
  DecodeTime last_decode_time() const override { return decoded_; }

  Frame read(int index, const std::stop_token& stop) override {
    if (first_ && index == first_->index) {
      decoded_.start = decoded_.end = host_now();
      return *first_;
    }
    latest_ = stream_->read(first_ ? index - first_->index - 1 : index, stop);
    latest_->index = index;
    decoded_ = stream_->last_decode_time();
    return *latest_;
  }

 private:
  std::unique_ptr<FrameSource> stream_;
  std::optional<Frame> first_;
  std::optional<Frame>& latest_;
  DecodeTime decoded_;
};

}  // namespace

void RunJob::run(const OpenBackend& open_backend, DeviceLock& device_lock, const Listener& listener,
                 const std::stop_token& stop) {
  const Setup& setup = request_.setup;
  const ClipInfo& clip = request_.clip->info();
  Recorder& recorder = recorder_.emplace(setup.pipeline.integer("warmup"));
  // Analysis has a thread of its own, so that it is not counted as the pipeline's host time.
  const std::jthread reporter([&](const std::stop_token& done) { keep_reporting(listener, done); });
  const auto keep = [this](int query, int frame, const TrackSample& sample) {
    if (!request_.revisions.empty()) this_step_.results.push_back({request_.revisions[query], frame, sample});
  };
  Assembly assembly(setup, *request_.clip, recorder, keep, {}, stop);
  const int repeats = clip.frames == 1 && !setup.stages.empty() ? kRepeatsOfAStill : 1;
  int repeat = 0;
  DeviceLock::Guard guard(device_lock, DeviceLock::Priority::measure);
  guard.lock(stop);
  const RunOptions options{
      request_.is_playback && !clip.is_live,
      request_.is_playback || assembly.stages().empty() ? setup.frames : FrameRange(), stop, &guard,
      [&](int done, int total) { hand_over((repeat + static_cast<double>(done) / total) / repeats); }};
  for (int i = 0; i < repeats; ++i)
    std::ranges::move(plan_passes(assembly.stages(), options.at_least),
                      std::back_inserter(this_step_.news.passes));

  Backend& backend = open_backend(recorder);
  const std::unique_ptr<FrameSource> source = make_source(backend);
  for (; repeat < repeats; ++repeat, recorder.next_run())
    run_pipeline(*source, backend, assembly.stages(), options, recorder,
                 PipelineParams::from(setup.pipeline));
  const std::vector<StageReport> reports = assembly.finish(setup.frames);
  const std::scoped_lock lock(mutex_);
  for (const StageReport& report : reports) {
    std::ranges::copy(report.figures, std::back_inserter(unreported_.news.figures));
    std::ranges::copy(report.warnings, std::back_inserter(unreported_.warnings));
  }
}

std::unique_ptr<FrameSource> RunJob::make_source(Backend& backend) {
  constexpr Size kLargestForOneThread{1920, 1088};
  const ClipInfo& clip = request_.clip->info();
  // With several threads FFmpeg also decodes between our calls, out of any span's sight. Playback has time
  // to spare, so unless told otherwise it uses one, and shows the whole cost.
  Settings decoding = request_.setup.pipeline;
  if (decoding.integer("threads") == 0 && request_.is_playback &&
      clip.size.area() <= kLargestForOneThread.area()) {
    decoding.set("threads", "1");
  }
  std::unique_ptr<FrameSource> reader = make_reader_for(*request_.clip, backend, decoding);
  if (!clip.is_live) return reader;
  return std::make_unique<ResumedStream>(std::move(reader), request_.first_live_frame, this_step_.live_frame);
}

void RunJob::hand_over(double progress) {
  const std::scoped_lock lock(mutex_);
  unreported_.results.insert(unreported_.results.end(), this_step_.results.begin(), this_step_.results.end());
  unreported_.live_frame = this_step_.live_frame;
  unreported_.progress = progress;
  if (!this_step_.news.passes.empty()) unreported_.news.passes = std::exchange(this_step_.news.passes, {});
  this_step_.results.clear();
}

void RunJob::keep_reporting(const Listener& listener, const std::stop_token& done) {
  yield_to_waker();
  const Nanoseconds interval = request_.clip->info().is_live ? kLiveReportInterval : kReportInterval;
  Nanoseconds rest = interval;
  for (bool is_last = false; !is_last;) {
    is_last = !rest_for(std::chrono::nanoseconds(rest), done);
    const Nanoseconds start = host_now();
    listener(take_report(is_last));
    rest = std::max(interval, kRestPerReport * (host_now() - start));
  }
}

RunReport RunJob::take_report(bool is_last) {
  std::unique_lock lock(mutex_);
  RunReport report = std::exchange(unreported_, {});
  unreported_.progress = report.progress;
  lock.unlock();

  RunNews& news = report.news;
  news.piece = std::make_shared<const Profile>(recorder_->news(known_steps_, known_spans_));
  known_steps_ += news.piece->steps.size();
  known_spans_ += news.piece->spans.size();
  const auto known_timings = std::ssize(analysis_.timings());
  analysis_.add(*news.piece, is_last);
  news.timings.assign(analysis_.timings().begin() + known_timings, analysis_.timings().end());
  if (!news.timings.empty()) news.summary = analysis_.summary();
  return report;
}

}  // namespace phaselens::ui
