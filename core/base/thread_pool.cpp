#include "core/base/thread_pool.h"

#include <sched.h>

#include <algorithm>
#include <utility>

namespace phaselens {

int available_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

void yield_to_waker() {
  const sched_param no_priority{};
  sched_setscheduler(0, SCHED_BATCH, &no_priority);
}

ThreadPool::ThreadPool(int threads) {
  const int wanted = threads > 0 ? threads : available_cores();
  for (int i = 1; i < wanted; ++i) helpers_.emplace_back([this] { help(); });
}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  wake_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadPool::run(const Loop& loop) {
  next_ = 0;
  if (helpers_.empty() || loop.count <= loop.grain) {
    take_pieces(loop);
    rethrow_failure();
    return;
  }
  {
    const std::scoped_lock lock(mutex_);
    open_loop_ = &loop;
    ++generation_;
  }
  wake_.notify_all();
  take_pieces(loop);
  {
    // Helpers that have not woken yet find the loop closed, so a short loop never waits for a wake-up.
    const std::scoped_lock lock(mutex_);
    open_loop_ = nullptr;
  }
  for (int busy = helping_; busy != 0; busy = helping_) helping_.wait(busy);
  rethrow_failure();
}

void ThreadPool::rethrow_failure() {
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::take_pieces(const Loop& loop) try {
  for (int begin = next_.fetch_add(loop.grain); begin < loop.count; begin = next_.fetch_add(loop.grain)) {
    loop.call(loop.body, begin, std::min(begin + loop.grain, loop.count));
  }
} catch (...) {
  // The caller throws it, once no helper is in the loop.
  const std::scoped_lock lock(mutex_);
  failure_ = std::current_exception();
}

void ThreadPool::help() {
  unsigned seen = 0;
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [&] { return closing_ || generation_ != seen; });
    if (closing_) return;
    seen = generation_;
    const Loop* loop = open_loop_;
    if (loop == nullptr) continue;
    ++helping_;
    lock.unlock();
    take_pieces(*loop);
    if (--helping_ == 0) helping_.notify_one();
    lock.lock();
  }
}

}  // namespace phaselens
