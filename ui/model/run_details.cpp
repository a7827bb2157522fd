#include "ui/model/run_details.h"

#include "core/base/thread_pool.h"

namespace phaselens::ui {
namespace {

// While a run grows, it must not lose a core to this.
constexpr int kLeastRestMs = 400;
constexpr int kRestPerWork = 10;

}  // namespace

RunDetails::RunDetails(const RunLog& log) : log_(log) {
  rest_.setSingleShot(true);
  connect(&rest_, &QTimer::timeout, this, &RunDetails::refresh_if_due);
  connect(&log, &RunLog::shown_changed, this, &RunDetails::refresh_if_due);
  connect(&log, &RunLog::selection_changed, this, &RunDetails::refresh_range);
  connect(&log, &RunLog::finished, this, &RunDetails::refresh_range);
}

void RunDetails::refresh_range() {
  range_thread_.drop_waiting();
  if (!log_.selection()) {
    if (std::exchange(range_, nullptr)) emit range_changed();
    return;
  }
  range_thread_.add([this, id = log_.shown()->id, times = *log_.selection(),
                     profile =
                         std::shared_ptr<const Profile>(log_.shown()->profile)](const std::stop_token&) {
    yield_to_waker();
    auto range =
        std::make_shared<RangeDetails>(times, measure_range(*profile, times), take_excerpt(*profile, times));
    range->kernels = tabulate_kernels(range->excerpt.profile);
    // One that is a little behind the drag is still shown, until the next comes.
    post(this, [this, id, range] {
      if (!log_.selection() || log_.shown()->id != id) return;
      range_ = range;
      emit range_changed();
    });
  });
}

void RunDetails::set_wanted(bool is_wanted) {
  is_wanted_ = is_wanted;
  refresh_if_due();
}

void RunDetails::fail(const QString& message) {
  is_working_ = false;
  emit failed(message);
}

void RunDetails::refresh_if_due() {
  const RunRecord* run = log_.shown();
  if (run == nullptr && timeline_) {
    timeline_.reset();
    kernels_.clear();
    run_id_ = 0;
    emit changed();
  }
  if (run == nullptr || !is_wanted_ || is_working_ ||
      (run->id == run_id_ && run->profile.get() == &timeline_->profile()))
    return;
  if (rest_.isActive() && run->state == RunState::running) return;
  is_working_ = true;
  thread_.add(
      [this, id = run->id, profile = std::shared_ptr<const Profile>(run->profile)](const std::stop_token&) {
        yield_to_waker();
        const Nanoseconds start = host_now();
        auto timeline = std::make_shared<const Timeline>(profile);
        std::vector<KernelRow> kernels = tabulate_kernels(*profile);
        post(this, [this, id, timeline, kernels, work_ms = to_milliseconds(host_now() - start)] {
          is_working_ = false;
          run_id_ = id;
          timeline_ = timeline;
          kernels_ = kernels;
          rest_.start(std::max(kLeastRestMs, qRound(kRestPerWork * work_ms)));
          emit changed();
          refresh_if_due();
        });
      });
}

}  // namespace phaselens::ui
