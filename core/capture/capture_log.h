#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "core/capture/capture.h"

namespace phaselens {

// Keeps a program's newest events, in bounded memory.
class CaptureLog {
 public:
  static constexpr std::size_t kMostEvents = 1'000'000;

  explicit CaptureLog(std::size_t most_events = kMostEvents) : most_events_(most_events) {}

  void add(std::int32_t process, const wire::Event& event, std::string_view text);
  void add_dropped(std::int64_t count) { facts_.dropped += count; }

  // Fills in the facts, and at most so many of the newest events.
  void copy_to(Capture& capture, std::size_t most_events) const;

 private:
  void take_note(const wire::Event& event, std::string_view text);
  Label label_for(std::string_view text, std::size_t& bytes_used);
  Label label_for_stack(std::string_view text);

  std::size_t most_events_;
  std::deque<CapturedEvent> events_;
  CaptureFacts facts_;
  std::unordered_map<std::string_view, Label> labels_;
  std::size_t name_bytes_ = 0;
  std::size_t stack_bytes_ = 0;
  std::map<std::pair<std::int32_t, std::uint64_t>, std::int64_t> frames_by_decoder_;
};

}  // namespace phaselens
