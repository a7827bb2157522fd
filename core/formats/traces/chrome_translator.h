#pragma once

#include "core/formats/traces/chrome_event.h"
#include "core/formats/traces/chrome_lanes.h"

namespace phaselens {

// Puts the events of any profiler's Chrome trace into terms that they all have.
class ChromeTranslator {
 public:
  // The trace must outlive it.
  explicit ChromeTranslator(RawTrace& trace) : trace_(trace) {}

  void add(const ChromeEvent& event);
  // Once there are no more events.
  void finish();

 private:
  void end_event(const ChromeEvent& event);
  // Nothing for one that only repeats another, or is the profiler's own.
  std::optional<RawEvent> translate(const ChromeEvent& source);
  Role role_without_category(const ChromeEvent& source, std::string_view& name);
  void adapt_to_onnx_runtime(const ChromeEvent& source, RawEvent& event, std::string_view& name);

  RawTrace& trace_;
  ChromeLanes lanes_;
  bool is_from_kineto_ = false;
  bool is_from_onnx_runtime_ = false;
  // By process and thread, the events that have begun and not ended.
  std::map<std::pair<std::string, std::string>, std::vector<std::optional<RawEvent>>> begun_;
};

}  // namespace phaselens
