#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <stop_token>

namespace phaselens {

// Lets one piece of work at a time use the machine, in the order they came, so that none disturbs a
// measurement.
class DeviceLock {
 public:
  enum class Priority : std::uint8_t {
    preview,     // brief, and a person waits for it: all others give way
    measure,     // gives way only to previews
    playback,    // measured but endless, so it gives way to all
    background,  // gives way to all, and stays out from a measured run's start to its end
  };

  // One piece of work's place at the lock. It starts unlocked.
  class Guard {
   public:
    Guard(DeviceLock& lock, Priority priority);
    ~Guard();
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;

    bool try_lock();
    // Throws Cancelled, or what the listener throws, which is called after each second of waiting. The guard
    // must then be destroyed.
    void lock(const std::stop_token& stop, const std::function<void()>& on_long_wait = {});
    void unlock();
    // Whether work is waiting that this should give way to.
    bool is_wanted() const;

   private:
    bool may_enter() const;
    bool is_next() const;

    DeviceLock& lock_;
    Priority priority_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  const Guard* holder_ = nullptr;
  std::list<const Guard*> waiting_;
  int measured_runs_ = 0;
};

}  // namespace phaselens
