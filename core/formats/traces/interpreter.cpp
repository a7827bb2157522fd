// Decides the phase of each event of another profiler's trace.

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/traces/call_classifier.h"
#include "core/profile/step_finder.h"

namespace phaselens {
namespace {

// What an event hands down to those inside it.
struct Scope {
  Nanoseconds end = 0;
  std::size_t event = 0;
  Phase phase = Phase::host;
  Action action = Action::other;
  Label input = {};      // the outermost event that prepares input
  Label operation = {};  // the outermost operator
  Label line = {};       // the innermost line of the user's Python
  bool is_call = false;
};

class Interpreter {
 public:
  explicit Interpreter(RawTrace trace)
      : trace_(std::move(trace)), drives_(trace_.lanes().size()), calls_(trace_.events) {
    for (const Label name : trace_.names.labels()) traits_.emplace_back(name.text());
    index_marks();
    index_launches();
  }

  Profile profile() && {
    profile_.origin = trace_.origin;
    profile_.spans.reserve(trace_.events.size() + calls_.copy_count());
    for_each_in_scope([&](const RawEvent& event, std::vector<Scope>& scopes) {
      event.is_on_device() ? add_device_span(event) : add_host_span(event, scopes.back());
    });
    order_ties();
    describe();
    // A long trace's events are as large as its spans.
    trace_.events = std::vector<RawEvent>();
    assign_steps(profile_, marks_);
    return std::move(profile_);
  }

 private:
  // The last scope is the event's own, and starts as a copy of the one around it.
  template <class Visit>
  void for_each_in_scope(const Visit& visit) {
    std::vector<std::vector<Scope>> stacks(trace_.lanes().size());
    for (std::size_t i = 0; i < trace_.events.size(); ++i) {
      const RawEvent& event = trace_.events[i];
      std::vector<Scope>& scopes = stacks[event.lane];
      while (!scopes.empty() && (scopes.back().end < event.end || scopes.back().end <= event.start))
        scopes.pop_back();
      Scope own = scopes.empty() ? Scope() : scopes.back();
      own.end = event.end;
      own.event = i;
      scopes.push_back(own);
      visit(event, scopes);
    }
  }

  bool is_mark(const RawEvent& event) const {
    return !event.is_on_device() && (event.role == Role::step || traits_[event.name].is_step);
  }

  // The thread that marks the steps drives the device.
  void index_marks() {
    for (const RawEvent& event : trace_.events) {
      if (!is_mark(event) || (!marks_.empty() && event.start < marks_.back().end)) continue;
      if (marks_.empty()) drives_[event.lane] = true;
      marks_.push_back({event.start, event.end});
    }
  }

  // So do threads that launch work.
  void index_launches() {
    const bool sees_launches = calls_.has_device_work() && trace_.origin != Origin::xla;
    for_each_in_scope([&](const RawEvent& event, const std::vector<Scope>& scopes) {
      const bool launches = event.role == Role::call && kind_of(event) == CallKind::launch;
      if (launches) drives_[event.lane] = true;
      if (traits_[event.name].compiles) note_compiling(scopes);
      if (!launches && (sees_launches || !traits_[event.name].is_layer)) return;
      for (auto scope = scopes.rbegin(); scope != scopes.rend() && !trace_.events[scope->event].computes;
           ++scope)
        trace_.events[scope->event].computes = true;
    });
    // XLA may launch from threads of its own, on behalf of the user's.
    if (std::ranges::count(drives_, true) == 0 || (marks_.empty() && trace_.origin == Origin::xla))
      drives_[main_thread()] = true;
  }

  void note_compiling(const std::vector<Scope>& scopes) {
    for (const Scope& scope : scopes) {
      RawEvent& around = trace_.events[scope.event];
      if (traits_[around.name].misses_cache) around.action = Action::compile;
    }
  }

  // The one with the most operators and calls, or else Python, or else events of any kind.
  std::size_t main_thread() const {
    std::vector<std::array<std::int64_t, 3>> counts(drives_.size());
    for (const RawEvent& event : trace_.events) {
      if (event.is_on_device()) continue;
      auto& [operators, python, all] = counts[event.lane];
      operators += event.role == Role::operation || event.role == Role::call ? 1 : 0;
      python += event.role == Role::python ? 1 : 0;
      ++all;
    }
    return std::ranges::max_element(counts) - counts.begin();
  }

  Span& add(const RawEvent& event, LaneKind lane, const Activity& activity) {
    Span& span = profile_.spans.emplace_back(
        make_span({trace_.lanes()[event.lane], lane}, activity, kNoStep, event.start, event.end));
    span.bytes = event.bytes;
    span.correlation = event.correlation;
    return span;
  }

  void add_device_span(const RawEvent& event) {
    const bool is_kernel = event.role == Role::kernel;
    Activity activity{
        is_kernel ? Phase::kernel : Phase::transfer, {}, name_of(event), event.action, event.is_pageable};
    if (event.role == Role::fill) activity.action = Action::fill;
    if (is_kernel && traits_[event.name].is_collective) activity.action = Action::communicate;
    add(event, LaneKind::device, activity);
  }

  void add_host_span(const RawEvent& event, Scope& scope) {
    if (is_mark(event)) return;
    enter(event, scope);
    Activity activity{scope.phase, scope.operation != Label() ? scope.operation : scope.line, name_of(event),
                      scope.action};
    if (scope.phase == Phase::decode) activity.stage = scope.input;
    if (event.role == Role::cpu_node) activity.phase = Phase::kernel;
    if (event.role == Role::range && scope.phase != Phase::setup) activity.action = Action::user_range;
    const LaneKind lane = drives_[event.lane] ? LaneKind::driver : LaneKind::worker;
    if (lane == LaneKind::worker && traits_[event.name].sleeps) activity.phase = Phase::idle;
    // A driver call inside a runtime call is part of it.
    if (event.role != Role::call || scope.is_call) {
      add(event, lane, activity);
      return;
    }
    const Nanoseconds blocked = calls_.classify(event, kind_of(event), activity);
    scope.is_call = true;
    scope.phase = activity.phase;
    if (activity.phase == Phase::sync || blocked > 0) activity.stage = place_of(scope);
    add(event, lane, activity);
    if (blocked == 0) return;
    const bool is_pageable = calls_.copy_of(event)->is_pageable;
    add(event, lane, {Phase::sync, activity.stage, activity.name, Action::other, is_pageable}).end =
        event.start + blocked;
  }

  static bool prepares_input(const RawEvent& event, const NameTraits& traits, const Scope& scope) {
    if (event.role == Role::decode || traits.is_data_loader) return true;
    const bool is_in_operator = scope.operation != Label();
    return !event.computes && event.role != Role::cpu_node && event.role != Role::library &&
           (traits.suggests_input || (traits.suggests_preparing && !is_in_operator));
  }

  void enter(const RawEvent& event, Scope& scope) const {
    if (event.role == Role::call) return;
    const NameTraits& traits = traits_[event.name];
    if (event.role == Role::python && traits.is_users_line) scope.line = name_of(event);
    if (event.role == Role::operation && scope.operation == Label()) scope.operation = name_of(event);
    if (scope.phase != Phase::host && (scope.phase != Phase::decode || !traits.imports)) return;
    const bool compiles = traits.compiles || event.action == Action::compile;
    if (compiles || traits.imports || event.role == Role::set_up) {
      scope.phase = Phase::setup;
      scope.action = compiles ? Action::compile : Action::other;
    } else if (prepares_input(event, traits, scope)) {
      scope.phase = Phase::decode;
      scope.input = name_of(event);
    } else if (traits.waits_for_device && calls_.has_device_work()) {
      scope.phase = Phase::sync;
    }
  }

  static Label place_of(const Scope& scope) {
    if (scope.operation == Label()) return scope.line;
    if (scope.line == Label()) return scope.operation;
    return std::string_view(fmt::format("{} at {}", scope.operation.text(), scope.line.text()));
  }

  CallKind kind_of(const RawEvent& call) const {
    return call.is_launch ? CallKind::launch : traits_[call.name].call;
  }

  Label name_of(const RawEvent& event) const { return trace_.names.labels()[event.name]; }

  // Into the order that attribution wants, which saves it sorting them all.
  void order_ties() {
    for (auto first = profile_.spans.begin(); first != profile_.spans.end();) {
      const auto last =
          std::find_if(first, profile_.spans.end(), [&](const Span& s) { return s.start != first->start; });
      if (last - first > 1)
        std::ranges::sort(first, last, {}, [](const Span& s) { return std::pair(-s.end, s.phase); });
      first = last;
    }
  }

  void describe() {
    const auto has = [&](Role role) {
      return std::ranges::find(trace_.events, role, &RawEvent::role) != trace_.events.end();
    };
    const std::size_t gpus = trace_.gpu_count();
    std::string name = gpus == 0 ? "no GPU recorded" : trace_.gpu_name.empty() ? "GPU" : trace_.gpu_name;
    profile_.device = {"trace", gpus > 1 ? fmt::format("{} × {}", gpus, name) : name, gpus > 0};
    std::vector<std::string>& caveats = profile_.caveats;
    if (trace_.timeless > 0) {
      caveats.push_back(
          fmt::format("Left out of every figure: {} with no valid time.", counted(trace_.timeless, "event")));
    }
    if (trace_.unpaired > 0) {
      caveats.push_back(fmt::format("Left out of every figure: {} with only a beginning or only an end.",
                                    counted(trace_.unpaired, "event")));
    }
    if (trace_.is_sampled) {
      caveats.emplace_back(
          "Its stacks are sampled, so short calls are missed, and counts of calls are too low.");
    } else if (has(Role::python)) {
      caveats.emplace_back("It holds Python stacks, and recording them slows the host.");
    }
    if (gpus > 1)
      caveats.emplace_back("A phase counts while any of the GPUs is in it, so one that idles does not show.");
    if (gpus > 0 && trace_.origin != Origin::tensorrt &&
        std::ranges::find(profile_.spans, Phase::decode, &Span::phase) == profile_.spans.end())
      caveats.emplace_back(
          "No loading or decoding is recognised in it, so any input time counts as host time.");
  }

  RawTrace trace_;
  std::vector<NameTraits> traits_;
  std::vector<Interval> marks_;
  std::vector<bool> drives_;  // by lane
  CallClassifier calls_;
  Profile profile_;
};

}  // namespace

Profile interpret(RawTrace trace) {
  trace.sort();
  return Interpreter(std::move(trace)).profile();
}

}  // namespace phaselens
