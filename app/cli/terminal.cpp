#include "app/cli/terminal.h"
#include "core/formats/terminal_text.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace phaselens {
namespace {

constexpr auto kRedrawInterval = std::chrono::milliseconds(100);
constexpr const char* kWipeLine = "\r\033[K";

}  // namespace

std::stop_token stop_on_interrupt() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const std::stop_source source;
  std::thread([signals, source] {
    int signal = 0;
    sigwait(&signals, &signal);
    source.request_stop();
    sigwait(&signals, &signal);
    _exit(128 + signal);
  }).detach();
  return source.get_token();
}

ProgressLine::ProgressLine(std::string label)
    : label_(std::move(label)),
      is_terminal_(isatty(STDERR_FILENO) != 0),
      next_draw_(std::chrono::steady_clock::now() + kRedrawInterval) {}

ProgressLine::~ProgressLine() {
  if (is_shown_) std::fputs(kWipeLine, stderr);
}

bool ProgressLine::is_due() {
  if (!is_terminal_ || std::chrono::steady_clock::now() < next_draw_) return false;
  next_draw_ = std::chrono::steady_clock::now() + kRedrawInterval;
  is_shown_ = true;
  return true;
}

void ProgressLine::show_count(int frames) {
  if (is_due()) fmt::print(stderr, "{}{}: {} frames; Ctrl+C ends it", kWipeLine, label_, frames);
}

void ProgressLine::show(double fraction) {
  constexpr int kWidth = 30;
  if (!is_due()) return;
  fmt::print(stderr, "{}{} [{:<{}}] {:3.0f}%", kWipeLine, label_,
             std::string(static_cast<int>(fraction * kWidth), '='), kWidth, 100 * fraction);
}

void print_text(std::string_view text, std::FILE* stream) {
  const std::string shown = without_controls(text);
  std::fwrite(shown.data(), 1, shown.size(), stream);
}

void print_warning(const std::string& message) {
  print_text("phaselens: warning: " + message + '\n', stderr);
}

}  // namespace phaselens
