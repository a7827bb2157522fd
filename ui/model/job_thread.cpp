#include "ui/model/job_thread.h"

#include "core/base/error.h"

namespace phaselens::ui {

JobThread::JobThread(std::function<void(const QString&)> on_failure)
    : on_failure_(std::move(on_failure)),
      thread_([this](const std::stop_token& closing) { work(closing); }) {}

JobThread::~JobThread() { cancel(); }

void JobThread::add(Job job) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(job));
  wake_.notify_one();
}

bool JobThread::has_waiting() {
  const std::scoped_lock lock(mutex_);
  return !waiting_.empty();
}

void JobThread::drop_waiting() {
  const std::scoped_lock lock(mutex_);
  waiting_.clear();
}

void JobThread::cancel() {
  const std::scoped_lock lock(mutex_);
  waiting_.clear();
  running_.request_stop();
}

void JobThread::work(const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, closing, [&] { return !waiting_.empty(); })) {
    Job job = std::move(waiting_.front());
    waiting_.pop_front();
    running_ = {};
    const std::stop_token stop = running_.get_token();
    lock.unlock();
    try {
      job(stop);
    } catch (const std::exception& failure) {
      if (!stop.stop_requested()) on_failure_(QString::fromUtf8(explain(failure)));
    }
    job = nullptr;
    lock.lock();
  }
}

}  // namespace phaselens::ui
