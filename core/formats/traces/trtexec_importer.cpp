#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/text.h"
#include "core/formats/traces/importers.h"
#include "core/formats/traces/json_scanner.h"
#include "core/formats/traces/raw_trace.h"
#include "core/profile/name_traits.h"

namespace phaselens {
namespace {

// Each query has "start" and "end", this, and "Ms" as keys. Before TensorRT 8, copies were "In" and "Out".
struct Part {
  std::string_view key;
  std::string_view name;
  Role role;
  Action action;
};

constexpr std::array kParts{
    Part{"Enq", "Launch the engine (enqueue)", Role::call, Action::launch_kernel},
    Part{"H2d", "Memcpy HtoD", Role::copy, Action::upload},
    Part{"In", "Memcpy HtoD", Role::copy, Action::upload},
    Part{"Compute", "TensorRT engine", Role::kernel, Action::other},
    Part{"D2h", "Memcpy DtoH", Role::copy, Action::download},
    Part{"Out", "Memcpy DtoH", Role::copy, Action::download},
};

using Query = std::map<std::string, std::optional<Nanoseconds>, std::less<>>;

bool read_query(JsonScanner& json, Query& query) {
  constexpr double kMostMs = 1e12;
  json.take(',');
  if (json.take(']')) return false;
  query.clear();
  json.members([&](std::string_view key) {
    std::optional<Nanoseconds>& time = query[std::string(key)];
    if (const std::optional<double> ms = parse_number(json.value()))
      time = std::llround(1e6 * std::clamp(*ms, -kMostMs, kMostMs));
  });
  return true;
}

void add_query(const Query& query, std::uint64_t number, RawTrace& trace) {
  for (const Part& part : kParts) {
    const auto start = query.find("start" + std::string(part.key) + "Ms");
    const auto end = query.find("end" + std::string(part.key) + "Ms");
    if (start == query.end() && end == query.end()) continue;
    if (start == query.end() || end == query.end() || !start->second || !end->second) {
      ++trace.timeless;
      continue;
    }
    // --noDataTransfers leaves the copies empty.
    if (part.role == Role::copy && start->second == end->second) continue;
    trace.add(RawEvent{.start = *start->second,
                       .end = *end->second,
                       .correlation = number,
                       .name = trace.names.number(part.name, [&] { return part.name; }),
                       .lane = part.role == Role::call ? trace.host_lane("trtexec", "main")
                                                       : trace.device_lane("0", part.key),
                       .role = part.role,
                       .action = part.action});
  }
}

// A step runs from one query's launch to the next.
void mark_steps(RawTrace& trace) {
  trace.sort();
  std::vector<RawEvent> marks;
  for (const RawEvent& event : trace.events) {
    if (event.role != Role::call) continue;
    if (!marks.empty()) marks.back().end = event.start;
    marks.push_back(RawEvent{.start = event.start, .end = event.end, .lane = event.lane, .role = Role::step});
  }
  if (!marks.empty()) marks.front().start = trace.events.front().start;
  for (const RawEvent& mark : marks) trace.add(mark);
}

}  // namespace

bool is_trtexec_times(std::string_view start) {
  return contains_any(start, {"\"startEnqMs\"", "\"startComputeMs\""});
}

Profile import_trtexec_times(ByteStream& stream, std::vector<std::string>& warnings) {
  JsonScanner json(stream);
  RawTrace trace;
  trace.origin = Origin::tensorrt;
  try {
    json.piece([&] {
      json.skip_byte_order_mark();
      json.expect('[');
    });
    Query query;
    for (std::uint64_t number = 1; json.piece([&] { return read_query(json, query); }); ++number)
      add_query(query, number, trace);
  } catch (const JsonScanner::CutOff&) {
    warnings.push_back(json.cut_off_warning());
  }
  mark_steps(trace);
  if (trace.events.empty()) json.fail("it holds no times of queries");
  Profile profile = interpret(std::move(trace));
  profile.caveats.emplace_back(
      "trtexec times the engine as a whole, so it counts as one kernel for each query.");
  return profile;
}

}  // namespace phaselens
