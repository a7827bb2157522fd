#include "core/media/child_threads.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <optional>
#include <utility>

namespace phaselens {
namespace {

// A thread inherits the signals that its parent blocks. That tells whose it is, whereas its name does not:
// dav1d and FFmpeg 7 rename theirs. Both signals are ignored by default, and unused here.
constexpr int kBlockedMark = SIGURG;
// A thread blocks every signal until it has started.
constexpr int kUnblockedMark = SIGWINCH;

class ScopedMark {
 public:
  ScopedMark() {
    pthread_sigmask(SIG_SETMASK, nullptr, &before_);
    sigset_t marked = before_;
    sigaddset(&marked, kBlockedMark);
    sigdelset(&marked, kUnblockedMark);
    pthread_sigmask(SIG_SETMASK, &marked, nullptr);
  }
  ~ScopedMark() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  ScopedMark(const ScopedMark&) = delete;
  ScopedMark& operator=(const ScopedMark&) = delete;

 private:
  sigset_t before_{};
};

std::vector<int> list_threads() {
  std::vector<int> ids;
  std::error_code failure;
  for (std::filesystem::directory_iterator task("/proc/self/task", failure), end; task != end;
       task.increment(failure))
    ids.push_back(std::stoi(task->path().filename()));
  std::ranges::sort(ids);
  return ids;
}

// None for a thread that has ended.
std::uint64_t blocked_signals(int thread) {
  constexpr std::string_view kKey = "SigBlk:";
  std::ifstream status(fmt::format("/proc/self/task/{}/status", thread));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(kKey)) return std::strtoull(&line[kKey.size()], nullptr, 16);
  }
  return 0;
}

std::optional<Nanoseconds> read_clock(clockid_t clock) {
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return std::nullopt;
  return time.tv_sec * Nanoseconds{1'000'000'000} + time.tv_nsec;
}

// What pthread_getcpuclockid gives, which needs a handle that only the library has.
clockid_t cpu_clock_of(int thread) {
  constexpr unsigned kRunTimeOfThread = 6;
  return static_cast<clockid_t>(~static_cast<unsigned>(thread) << 3 | kRunTimeOfThread);
}

}  // namespace

Nanoseconds own_cpu_time() { return read_clock(CLOCK_THREAD_CPUTIME_ID).value_or(0); }

ChildThreads::ChildThreads(const std::function<void()>& call) {
  // Two calls at once would leave the same mark.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const std::vector<int> before = list_threads();
  {
    const ScopedMark mark;
    call();
  }
  std::ranges::set_difference(list_threads(), before, std::back_inserter(undecided_));
}

void ChildThreads::sort_out_strangers() {
  std::erase_if(undecided_, [&](int id) {
    const std::uint64_t signals = blocked_signals(id);
    const auto blocks = [&](int signal) { return (signals >> (signal - 1) & 1) != 0; };
    if (!blocks(kBlockedMark)) return true;
    if (blocks(kUnblockedMark)) return false;
    threads_.push_back({id});
    return true;
  });
}

std::vector<Nanoseconds> ChildThreads::take_cpu_times() {
  sort_out_strangers();
  std::vector<Nanoseconds> times;
  for (Thread& thread : threads_) {
    if (const std::optional<Nanoseconds> used = read_clock(cpu_clock_of(thread.id)))
      times.push_back(*used - std::exchange(thread.taken, *used));
  }
  return times;
}

}  // namespace phaselens
