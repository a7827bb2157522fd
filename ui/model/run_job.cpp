#include "ui/model/run_job.h"

#include <thread>
#include <utility>

#include "core/base/rest.h"
#include "core/base/thread_pool.h"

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

void RunJob::run(Runner& runner, const Listener& listener, const std::stop_token& stop) {
  const Setup& setup = request_.setup;
  const ClipInfo& clip = request_.clip->info();
  const bool shows_results = std::ranges::any_of(
      setup.stages, [&](const Settings& stage) { return !runner.registry().of(stage).reads_points; });
  RunRequest request{.clip = *request_.clip,
                     .setup = setup,
                     .stop = stop,
                     .recorder = &recorder_.emplace(PipelineParams::from(setup.pipeline).warmup),
                     .repeats = clip.frames == 1 && shows_results ? kRepeatsOfAStill : 1,
                     .is_playback = request_.is_playback};
  if (clip.is_live) {
    request.make_source = [this](const ReaderMaker& usual) {
      return std::make_unique<ResumedStream>(usual(), request_.first_live_frame, this_step_.live_frame);
    };
  }
  const RunObserver observer{
      .on_ready =
          [&](const std::vector<std::string>& /*files*/, const std::vector<Pass>& passes) {
            for (int repeat = 0; repeat < request.repeats; ++repeat)
              std::ranges::copy(passes, std::back_inserter(this_step_.news.passes));
          },
      .on_step = [this](std::int64_t done,
                        std::int64_t total) { hand_over(static_cast<double>(done) / total); },
      .on_sample =
          [this](int query, int frame, const TrackSample& sample) {
            if (!request_.revisions.empty())
              this_step_.results.push_back({request_.revisions[query], frame, sample});
          }};
  {
    // Analysis has a thread of its own, so that it is not counted as the pipeline's host time.
    const std::jthread reporter([&](const std::stop_token& done) { keep_reporting(listener, done); });
    const RunOutcome outcome = runner.run(request, observer);
    const std::scoped_lock lock(mutex_);
    for (const StageReport& report : outcome.reports)
      std::ranges::copy(report.warnings, std::back_inserter(unreported_.warnings));
  }
  if (reporter_failure_) std::rethrow_exception(reporter_failure_);
}

void RunJob::hand_over(double progress) {
  const std::scoped_lock lock(mutex_);
  unreported_.results.insert(unreported_.results.end(), this_step_.results.begin(), this_step_.results.end());
  unreported_.live_frame = this_step_.live_frame;
  unreported_.progress = progress;
  if (!this_step_.news.passes.empty()) unreported_.news.passes = std::exchange(this_step_.news.passes, {});
  this_step_.results.clear();
}

void RunJob::keep_reporting(const Listener& listener, const std::stop_token& done) try {
  yield_to_waker();
  const Nanoseconds interval = request_.clip->info().is_live ? kLiveReportInterval : kReportInterval;
  Nanoseconds rest = interval;
  for (bool is_last = false; !is_last;) {
    is_last = !rest_for(std::chrono::nanoseconds(rest), done);
    const Nanoseconds start = host_now();
    listener(take_report(is_last));
    rest = std::max(interval, kRestPerReport * (host_now() - start));
  }
} catch (const std::exception&) {
  reporter_failure_ = std::current_exception();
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
