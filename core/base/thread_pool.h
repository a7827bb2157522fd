#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace phaselens {

// The cores that this process may run on.
int available_cores();

// Keeps the calling thread, and those it starts, from pushing the thread that wakes it off its core. That
// stall would be real, but would show as the other thread's own time.
void yield_to_waker();

// Runs loops on the calling thread plus helpers. It stands in for oneTBB, which has no static build and
// so cannot go into the single-file self-test. One caller at a time; it gets what a body throws.
class ThreadPool {
 public:
  // 0 threads means one per core.
  explicit ThreadPool(int threads = 0);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int threads() const { return static_cast<int>(helpers_.size()) + 1; }

  // Calls body(begin, end) for pieces of [0, count), each at most `grain` long.
  template <class Body>
  void for_ranges(int count, int grain, const Body& body) {
    run({count, grain, &body,
         [](const void* erased, int begin, int end) { (*static_cast<const Body*>(erased))(begin, end); }});
  }

 private:
  struct Loop {
    int count = 0;
    int grain = 1;
    const void* body = nullptr;
    void (*call)(const void*, int, int) = nullptr;
  };

  void run(const Loop& loop);
  void take_pieces(const Loop& loop);
  void rethrow_failure();
  void help();

  std::mutex mutex_;
  std::condition_variable wake_;
  const Loop* open_loop_ = nullptr;
  unsigned generation_ = 0;
  std::exception_ptr failure_;
  bool closing_ = false;
  std::atomic<int> next_ = 0;
  std::atomic<int> helping_ = 0;
  std::vector<std::thread> helpers_;
};

}  // namespace phaselens
