#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace phaselens::bench {

using Work = std::function<void()>;

// Runs the contenders in turn, round after round, so that a slow spell of the machine hits them all.
// Gives each one's median time in milliseconds. The first round is a warm-up.
std::vector<double> race(const std::vector<Work>& contenders, int rounds);

// One yardstick: cv::bilateralFilter on a 1280x720 colour picture, d = 9, sigmas 75, on one thread.
Work yardstick();

// A line of the table. `ratio` is printed as it is given, with its unit.
void print_row(const std::string& what, double ours_ms, const std::string& peer, double peer_ms,
               const std::string& ratio, const std::string& target);
void print_note(const std::string& what, const std::string& figure);

// The command, run in so many kibibytes of address space.
std::vector<std::string> under_memory_cap(long kibibytes, std::vector<std::string> command);
constexpr long kSixGigabytes = 5'859'375;

// Declared at namespace scope, this adds a benchmark.
struct Benchmark {
  Benchmark(const char* name, void (*body)());
};

}  // namespace phaselens::bench
