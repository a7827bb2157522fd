#include "core/run/contention_monitor.h"

#include <sched.h>
#include <unistd.h>

#include <cmath>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <limits>
#include <utility>

#include "core/base/rest.h"
#include "core/base/thread_pool.h"

namespace phaselens {
namespace {

constexpr Nanoseconds kSecond = 1'000'000'000;
constexpr Nanoseconds kInterval = 100'000'000;
// With hundreds of threads a sample is slow, and must not itself disturb the run.
constexpr int kRestPerSample = 200;

Nanoseconds tick() { return kSecond / sysconf(_SC_CLK_TCK); }

}  // namespace

ContentionMonitor::ContentionMonitor(Recorder& recorder) : recorder_(recorder) {
  add_new_waits();
  waited_ = 0;
  start_ = read_clocks();
  if (waits_.empty() || start_.cores == 0) return;
  sampler_ = std::jthread([this](const std::stop_token& stop) {
    yield_to_waker();
    sampler_id_ = std::to_string(gettid());
    for (Nanoseconds rest = kInterval; rest_for(std::chrono::nanoseconds(rest), stop);) {
      const Nanoseconds before = host_now();
      sample();
      rest = std::clamp(kRestPerSample * (host_now() - before), kInterval, 5 * kInterval);
    }
  });
}

ContentionMonitor::~ContentionMonitor() {
  if (!sampler_.joinable()) return;
  sampler_ = {};
  sample();
}

ContentionMonitor::Clocks ContentionMonitor::read_clocks() {
  timespec own{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
  Clocks clocks{host_now(), own.tv_sec * kSecond + own.tv_nsec};
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return clocks;
  // After the line for all cores: "cpuN user nice system idle iowait ...", in ticks.
  std::ifstream stat("/proc/stat");
  for (std::string name;
       stat.ignore(std::numeric_limits<std::streamsize>::max(), '\n') >> name && name.starts_with("cpu");) {
    std::array<Nanoseconds, 5> ticks{};
    for (Nanoseconds& count : ticks) stat >> count;
    if (CPU_ISSET(std::stoul(name.substr(3)), &allowed) == 0) continue;
    clocks.idle += (ticks[3] + ticks[4]) * tick();
    ++clocks.cores;
  }
  return clocks;
}

void ContentionMonitor::add_new_waits() {
  std::map<std::string, Nanoseconds> now;
  std::error_code failure;
  for (std::filesystem::directory_iterator task("/proc/self/task", failure), end; task != end;
       task.increment(failure)) {
    const std::string id = task->path().filename();
    Nanoseconds running = 0;
    Nanoseconds waiting = 0;
    if (id == sampler_id_ || !(std::ifstream(task->path() / "schedstat") >> running >> waiting)) continue;
    waited_ += std::max<Nanoseconds>(0, waiting - waits_[id]);
    now[id] = waiting;
  }
  waits_ = std::move(now);
}

// Our threads also wait for each other, when there are more of them than cores. So waiting counts only up to
// the time that the cores were neither ours nor idle.
void ContentionMonitor::sample() {
  add_new_waits();
  const Clocks end = read_clocks();
  const Nanoseconds elapsed = end.now - start_.now;
  const Nanoseconds running = end.own_cpu - start_.own_cpu;
  const auto rounding = static_cast<Nanoseconds>(static_cast<double>(tick()) * std::sqrt(end.cores));
  const Nanoseconds taken = end.cores * elapsed - (end.idle - start_.idle) - running - rounding;
  recorder_.describe_core_waits({elapsed, running, std::clamp<Nanoseconds>(taken, 0, waited_)});
}

}  // namespace phaselens
