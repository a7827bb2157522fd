#pragma once

#include <chrono>
#include <cstdio>
#include <stop_token>
#include <string>

#include "core/base/progress.h"

namespace phaselens {

// Turns Ctrl+C and SIGTERM into a stop request, so that half-written files are removed. A second signal ends
// the program at once. Call it before any other thread starts.
std::stop_token stop_on_interrupt();

// A line on standard error that is redrawn in place, and wiped at the end. Nothing unless it is a terminal.
class ProgressLine {
 public:
  explicit ProgressLine(std::string label);
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(double fraction);
  void show(int done, int total) { show(static_cast<double>(done) / total); }
  // For work that reports to this line, which must outlive it.
  Progress watch(const std::stop_token& stop) {
    return {stop, [this](double fraction) { show(fraction); }};
  }
  // For work with no end in sight.
  void show_count(int frames);

 private:
  bool is_due();

  std::string label_;
  bool is_terminal_;
  bool is_shown_ = false;
  std::chrono::steady_clock::time_point next_draw_;
};

// These write control characters as \x1b and the like, so that a name cannot command the terminal.
void print_text(std::string_view text, std::FILE* stream = stdout);
void print_warning(const std::string& message);

}  // namespace phaselens
