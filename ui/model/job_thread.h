#pragma once

#include <QObject>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace phaselens::ui {

// Runs jobs one after another, off the GUI thread. What a job throws goes to the listener, on the job's
// thread. Destroying it stops and waits.
class JobThread {
 public:
  using Job = std::function<void(const std::stop_token&)>;

  explicit JobThread(std::function<void(const QString& message)> on_failure);
  ~JobThread();
  JobThread(const JobThread&) = delete;
  JobThread& operator=(const JobThread&) = delete;

  void add(Job job);
  bool has_waiting();
  // Drops the jobs that have not started. The running one goes on.
  void drop_waiting();
  // Drops them too, and asks the running one to stop.
  void cancel();

 private:
  void work(const std::stop_token& closing);

  std::function<void(const QString&)> on_failure_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::deque<Job> waiting_;
  std::stop_source running_;
  std::jthread thread_;
};

// Calls the function on the receiver's thread, unless the receiver is gone by then.
template <class Function>
void post(QObject* receiver, Function function) {
  // Qt orders the two threads too, but where ThreadSanitizer cannot see it.
  static std::mutex hand_over;
  const std::scoped_lock lock(hand_over);
  auto call = [function = std::move(function)]() mutable {
    std::unique_lock(hand_over).unlock();
    function();
  };
  QMetaObject::invokeMethod(receiver, std::move(call), Qt::QueuedConnection);
}

// For a JobThread whose failures become a signal of its owner.
template <class Owner>
auto failures_to(Owner* owner, void (Owner::*signal)(const QString&)) {
  return [=](const QString& message) { post(owner, [=] { (owner->*signal)(message); }); };
}

}  // namespace phaselens::ui
