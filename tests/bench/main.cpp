#include <fmt/core.h>

#include <map>
#include <opencv2/imgproc.hpp>

#include "core/base/text.h"
#include "core/pipeline/cpu_backend.h"
#include "core/profile/statistics.h"
#include "tests/bench/bench.h"

namespace phaselens::bench {
namespace {

std::map<std::string, void (*)()>& benchmarks() {
  static std::map<std::string, void (*)()> all;
  return all;
}

}  // namespace

Benchmark::Benchmark(const char* name, void (*body)()) { benchmarks()[name] = body; }

std::vector<double> race(const std::vector<Work>& contenders, int rounds) {
  const std::size_t count = contenders.size();
  std::vector<std::vector<double>> times(count);
  for (int round = 0; round <= rounds; ++round) {
    for (std::size_t turn = 0; turn < count; ++turn) {
      // Nobody always goes first.
      const std::size_t who = (turn + round) % count;
      const Nanoseconds start = host_now();
      contenders[who]();
      if (round > 0) times[who].push_back(to_milliseconds(host_now() - start));
    }
  }
  std::vector<double> medians(count);
  for (std::size_t who = 0; who < count; ++who) medians[who] = describe(times[who]).median;
  return medians;
}

Work yardstick() {
  cv::Mat picture(720, 1280, CV_8UC3);
  cv::RNG(1).fill(picture, cv::RNG::UNIFORM, 0, 256);
  return [picture, filtered = cv::Mat()]() mutable {
    cv::setNumThreads(1);
    cv::bilateralFilter(picture, filtered, 9, 75, 75);
  };
}

void print_row(const std::string& what, double ours_ms, const std::string& peer, double peer_ms,
               const std::string& ratio, const std::string& target) {
  fmt::print("  {:<44}{:>9}  {:<26}{:>9}  {:<17}{}\n", what, format_duration(ours_ms), peer,
             format_duration(peer_ms), ratio, target);
  std::fflush(stdout);
}

std::vector<std::string> under_memory_cap(long kibibytes, std::vector<std::string> command) {
  command.insert(command.begin(),
                 {"/bin/sh", "-c", fmt::format(R"(ulimit -v {}; exec "$@")", kibibytes), "sh"});
  return command;
}

void print_note(const std::string& what, const std::string& figure) {
  fmt::print("  {:<44}{}\n", what, figure);
  std::fflush(stdout);
}

}  // namespace phaselens::bench

int main(int argc, char** argv) try {
  using namespace phaselens;
  const std::string filter = argc > 1 ? argv[1] : "";
  fmt::print("{}; medians of interleaved rounds\n\n  {:<44}{:>9}  {:<26}{:>9}  {:<17}{}\n",
             cpu_device_info().name, "", "PhaseLens", "Peer", "", "Ratio", "Target");
  for (const auto& [name, body] : bench::benchmarks()) {
    // A soak takes long, so it runs only when it is asked for.
    if (name.find(filter) == std::string::npos || (filter.empty() && name.starts_with("soak"))) continue;
    fmt::print("{}\n", name);
    body();
  }
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "phaselens-bench: %s\n", failure.what());
  return 1;
}
