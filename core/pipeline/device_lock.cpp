#include "core/pipeline/device_lock.h"

namespace phaselens {
namespace {

const Activity kWaitForTurn{Phase::idle, "window", "wait while the picture is made"};

}  // namespace

DeviceLockGuard::DeviceLockGuard(DeviceLock* device_lock, Recorder& recorder) : device_lock_(device_lock) {
  if (device_lock == nullptr) return;
  const unsigned ticket = device_lock->next_ticket_++;
  if (device_lock->serving_ == ticket) return;
  const ScopedSpan span(recorder, kWaitForTurn);
  for (unsigned now = device_lock->serving_; now != ticket; now = device_lock->serving_)
    device_lock->serving_.wait(now);
}

DeviceLockGuard::~DeviceLockGuard() {
  if (device_lock_ == nullptr) return;
  ++device_lock_->serving_;
  device_lock_->serving_.notify_all();
}

}  // namespace phaselens
