#include "core/pipeline/device_lock.h"

#include <algorithm>

#include "core/base/error.h"

namespace phaselens {

DeviceLock::Guard::Guard(DeviceLock& lock, Priority priority) : lock_(lock), priority_(priority) {
  const std::scoped_lock state(lock_.mutex_);
  if (priority_ == Priority::measure) ++lock_.measured_runs_;
}

DeviceLock::Guard::~Guard() {
  const std::scoped_lock state(lock_.mutex_);
  if (priority_ == Priority::measure) --lock_.measured_runs_;
  if (lock_.holder_ == this) lock_.holder_ = nullptr;
  // A wait that was given up has left it in line.
  lock_.waiting_.remove(this);
  lock_.changed_.notify_all();
}

bool DeviceLock::Guard::may_enter() const {
  return priority_ != Priority::background || lock_.measured_runs_ == 0;
}

bool DeviceLock::Guard::is_next() const {
  if (lock_.holder_ != nullptr || !may_enter()) return false;
  const auto first = std::ranges::find_if(lock_.waiting_, &Guard::may_enter);
  return first == lock_.waiting_.end() || *first == this;
}

bool DeviceLock::Guard::try_lock() {
  const std::scoped_lock state(lock_.mutex_);
  if (is_next()) lock_.holder_ = this;
  return lock_.holder_ == this;
}

void DeviceLock::Guard::lock(const std::stop_token& stop, const std::function<void()>& on_long_wait) {
  std::unique_lock state(lock_.mutex_);
  lock_.waiting_.push_back(this);
  while (!lock_.changed_.wait_for(state, stop, std::chrono::seconds(1), [this] { return is_next(); })) {
    state.unlock();
    throw_if_stopped(stop);
    if (on_long_wait) on_long_wait();
    state.lock();
  }
  lock_.waiting_.remove(this);
  lock_.holder_ = this;
}

void DeviceLock::Guard::unlock() {
  const std::scoped_lock state(lock_.mutex_);
  lock_.holder_ = nullptr;
  lock_.changed_.notify_all();
}

bool DeviceLock::Guard::is_wanted() const {
  if (priority_ == Priority::preview) return false;
  const std::scoped_lock state(lock_.mutex_);
  return std::ranges::any_of(lock_.waiting_, [this](const Guard* other) {
    return priority_ == Priority::measure ? other->priority_ == Priority::preview : other->may_enter();
  });
}

}  // namespace phaselens
