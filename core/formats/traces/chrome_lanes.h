#pragma once

#include <map>
#include <optional>
#include <set>

#include "core/formats/traces/chrome_event.h"
#include "core/formats/traces/raw_trace.h"

namespace phaselens {

// Upload, download or other, from any profiler's name for a copy.
Action direction_of_copy(std::string_view name);

// Tells a Chrome trace's host threads from its device streams. Where events have no category that we know,
// only the names of their processes and threads do, and those may come last.
class ChromeLanes {
 public:
  // Takes a metadata event.
  void note_name(const ChromeEvent& event);

  // For an event that is known to be device work.
  std::uint16_t device_lane(const ChromeEvent& event, RawTrace& trace);
  // For one with no known category: a host lane, for now.
  std::uint16_t unsettled_lane(const ChromeEvent& event, RawTrace& trace);

  // Moves what turns out to be device work onto its stream, and drops what is listed twice. Gives whose
  // layout the trace has.
  Origin settle(RawTrace& trace) const;

 private:
  using Thread = std::pair<std::string, std::string>;  // with its process first

  enum class Use : std::uint8_t { host, library, cpu_nodes, stream, copies, twin };
  struct Plan {
    Use use = Use::host;
    std::string gpu = {};
    std::string stream = {};
  };

  static Role settled_role(Role guess, std::string_view name, Use use, Origin origin, bool has_device);
  Plan plan_for(const Thread& thread) const;
  Plan plan_for_timeline(std::string_view process) const;
  std::string_view process_name(const Thread& thread) const;
  std::string_view thread_name(const Thread& thread) const;

  std::map<std::string, std::string> process_names_;
  std::map<Thread, std::string> thread_names_;
  std::map<std::uint16_t, Thread> unsettled_;
  std::vector<bool> is_noted_;  // by device lane
  std::set<Thread> streams_;
};

}  // namespace phaselens
