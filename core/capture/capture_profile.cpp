#include "core/capture/capture_profile.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/text.h"
#include "core/capture/capture_report.h"
#include "core/capture/python_spans.h"
#include "core/formats/traces/raw_trace.h"
#include "core/profile/fragment.h"
#include "core/profile/name_traits.h"

namespace phaselens {
namespace {

using wire::Kind;
using LaneId = std::pair<std::int32_t, std::uint32_t>;

std::string demangled(std::string_view name) {
  const std::string symbol(name);
  const std::unique_ptr<char, void (*)(void*)> text(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr,
      std::free);
  return text ? text.get() : symbol;
}

std::pair<Role, Action> meaning_of(Kind kind) {
  switch (kind) {
    case Kind::range: return {Role::range, Action::other};
    case Kind::call: return {Role::call, Action::other};
    case Kind::set_up: return {Role::set_up, Action::other};
    case Kind::compile: return {Role::set_up, Action::compile};
    case Kind::kernel: return {Role::kernel, Action::other};
    case Kind::upload: return {Role::copy, Action::upload};
    case Kind::download: return {Role::copy, Action::download};
    case Kind::device_copy: return {Role::copy, Action::other};
    case Kind::fill: return {Role::fill, Action::other};
    default: return {Role::decode, Action::other};
  }
}

// Puts a capture into the terms that every profiler's trace is read in.
class Translator {
 public:
  Translator(const Capture& capture, const StepRule& rule) : capture_(capture) {
    trace_.origin = Origin::recorded_program;
    trace_.gpu_name = capture.facts.device_name;
    trace_.is_sampled = capture.facts.count(Kind::python_stack) > 0;
    for (const CapturedEvent& event : capture.events) {
      if (!event.is_on_device()) threads_[event.lane()].push_back(&event);
      if (event.kind != Kind::python_stack) add(event, rule);
    }
    for (const auto& [id, events] : threads_) {
      const std::uint16_t lane = host_lane(id);
      weave_python_spans(events, [&](Label name, Interval time) { add(Role::python, name, lane, time); });
    }
  }

  RawTrace finish(const ProgramSteps& steps) && {
    const LaneId driver = steps.range != nullptr ? steps.range->lane() : driving_thread();
    const std::uint16_t lane = host_lane(driver);
    std::vector<Interval> marks = steps.marks;
    if (capture_.facts.forgotten == 0) {
      const Nanoseconds first = threads_.contains(driver) ? threads_[driver].front()->start : capture_.end;
      add(capture_.events.empty() ? Role::operation : Role::set_up,
          capture_.events.empty() ? "not seen" : "start the program", lane,
          {capture_.start, std::min(first, marks.empty() ? first : marks.front().start)});
      // Starting up is part of the first step, as in a built-in run.
      if (!marks.empty()) marks.front().start = capture_.start;
    }
    for (const Interval mark : marks) add(Role::step, "step", lane, mark);
    if (trace_.events.empty()) add(Role::operation, "not seen", lane, {capture_.end, capture_.end});
    return std::move(trace_);
  }

 private:
  std::uint32_t number_of(Label name) {
    return trace_.names.number(name.text(), [&] { return demangled(name.text()); });
  }

  std::uint16_t host_lane(LaneId id) {
    const auto [known, is_new] = lanes_.try_emplace(id);
    if (is_new) known->second = trace_.host_lane(std::to_string(id.first), std::to_string(id.second));
    return known->second;
  }

  void add(Role role, Label name, std::uint16_t lane, Interval time) {
    trace_.add(RawEvent{time.start, time.end, 0, 0, number_of(name), lane, role});
  }

  void add(const CapturedEvent& event, const StepRule& rule) {
    auto [role, action] = meaning_of(event.kind);
    // No range may then stand for the steps.
    if (role == Role::range && rule.by == StepRule::By::period) role = Role::library;
    const bool is_tied = (role == Role::call || event.is_on_device()) && event.correlation != 0;
    const std::uint64_t process = processes_.try_emplace(event.process, processes_.size()).first->second;
    const auto stream = [&] {
      return process == 0 ? std::to_string(event.thread) : fmt::format("{}/{}", event.process, event.thread);
    };
    RawEvent raw{event.start,
                 event.end,
                 is_tied ? event.correlation + (process << 44) : 0,
                 event.is_on_device() ? event.bytes : 0,
                 number_of(event.text),
                 event.is_on_device() ? trace_.device_lane(std::to_string(event.device), stream())
                                      : host_lane(event.lane()),
                 role};
    raw.action = action;
    raw.is_pageable = event.is_pageable != 0;
    trace_.add(raw);
  }

  // The one with the most calls to a device; or else the main thread with the most events.
  LaneId driving_thread() const {
    const auto weight = [](const auto& thread) {
      const auto& [id, events] = thread;
      return std::tuple(std::ranges::count(events, Kind::call, &CapturedEvent::kind),
                        std::cmp_equal(id.first, id.second), events.size());
    };
    return threads_.empty() ? LaneId(capture_.process, capture_.process)
                            : std::ranges::max_element(threads_, {}, weight)->first;
  }

  const Capture& capture_;
  RawTrace trace_;
  std::map<LaneId, std::vector<const CapturedEvent*>> threads_;
  std::map<LaneId, std::uint16_t> lanes_;
  std::map<std::int32_t, std::uint64_t> processes_;
};

// Only while one file is read from its start, by one decoder, does counting tell which frame is which.
std::string video_of(const CaptureFacts& facts, std::span<const CapturedEvent* const> frames) {
  const bool is_countable = !frames.empty() && !facts.seeks && facts.dropped == 0 &&
                            facts.input_files.size() == 1 &&
                            frames.back()->bytes + 1 == facts.count(Kind::frame);
  return is_countable ? *facts.input_files.begin() : "";
}

// Each step gets the first frame that was decoded in it, or else the one before.
void number_by_frames(std::vector<Step>& steps, const ProgramSteps& found,
                      std::span<const CapturedEvent* const> frames) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    auto frame = std::ranges::lower_bound(frames, steps[i].start, {}, &CapturedEvent::end);
    if (frame == frames.end() || (frame != frames.begin() && (*frame)->end > steps[i].end)) --frame;
    steps[i].frame =
        found.frames.size() == steps.size() ? found.frames[i] : static_cast<int>((*frame)->bytes);
  }
}

}  // namespace

ProgramProfile profile_capture(Capture capture, const StepRule& rule, const std::optional<ProgramEnd>& end) {
  std::ranges::stable_sort(capture.events, {},
                           [](const CapturedEvent& event) { return std::pair(event.start, -event.end); });
  const ProgramSteps steps = find_program_steps(capture.events, rule);
  const std::vector<const CapturedEvent*> frames = main_video_frames(capture.events);
  ProgramProfile result{interpret(Translator(capture, rule).finish(steps)), video_of(capture.facts, frames)};
  Profile& profile = result.profile;
  if (!result.video.empty()) number_by_frames(profile.steps, steps, frames);
  // The step in progress would read too short.
  if (!(end && end->is_complete()) && profile.steps.size() > 1) {
    profile.steps.pop_back();
    for (Span& span : profile.spans) {
      if (span.step == std::ssize(profile.steps)) span.step = kNoStep;
    }
  }

  const CaptureFacts& facts = capture.facts;
  profile.device.id = "program";
  if (profile.device.is_gpu && !facts.is_gpu && !facts.sources.contains("CUDA")) {
    profile.device = {"program", "OpenCL on CPU (" + facts.device_name + ')'};
    for (Span& span : profile.spans) {
      if (const std::string_view name = span.lane.text(); name.starts_with("GPU "))
        span.lane = Label(fmt::format("device{}", name.substr(3)));
    }
  }
  std::vector<std::string> caveats = capture_caveats(capture);
  if (!steps.note.empty()) caveats.push_back(steps.note);
  profile.caveats.insert(profile.caveats.begin(), caveats.begin(), caveats.end());
  mark_fragment(profile.caveats, end && !end->is_complete());
  profile.description = std::make_shared<const RunDescription>(describe_capture(capture, end));
  return result;
}

}  // namespace phaselens
