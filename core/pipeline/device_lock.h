#pragma once

#include <atomic>

#include "core/profile/recorder.h"

namespace phaselens {

// Lets threads use a device one at a time, in the order they came.
class DeviceLock {
 private:
  friend class DeviceLockGuard;

  std::atomic<unsigned> next_ticket_ = 0;
  std::atomic<unsigned> serving_ = 0;
};

// Holds the device_lock, if there is one, while it lives. Waiting is recorded as idle time.
class DeviceLockGuard {
 public:
  DeviceLockGuard(DeviceLock* device_lock, Recorder& recorder);
  ~DeviceLockGuard();
  DeviceLockGuard(const DeviceLockGuard&) = delete;
  DeviceLockGuard& operator=(const DeviceLockGuard&) = delete;

 private:
  DeviceLock* device_lock_;
};

}  // namespace phaselens
