#include "core/formats/traces/own_trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "core/formats/description_json.h"
#include "core/formats/json_output.h"

namespace phaselens {
namespace {

constexpr std::string_view kOpening = "phaselens_profile";
constexpr std::string_view kCaveat = "phaselens_caveat";
constexpr std::string_view kDescription = "phaselens_description";
constexpr std::string_view kCoreWaits = "phaselens_core_waits";
constexpr std::string_view kStepCategory = "step";

std::string microseconds(Nanoseconds time) { return fmt::format("{}.{:03}", time / 1000, time % 1000); }

template <class Enum>
Enum as_enum(std::int64_t number, Enum last) {
  return static_cast<Enum>(std::clamp<std::int64_t>(number, 0, static_cast<std::int64_t>(last)));
}

class TraceWriter {
 public:
  TraceWriter(OutputFile& file, const Profile& profile) : file_(file), profile_(profile) {
    if (!profile.steps.empty()) origin_ = profile.steps.front().start;
    for (const Span& span : profile.spans) {
      origin_ = std::min(origin_, span.start);
      if (span.lane_kind == LaneKind::device && span.correlation != 0) launched_.insert(span.correlation);
    }
  }

  void write() {
    const DeviceInfo& device = profile_.device;
    file_.write(fmt::format(
        R"({{"displayTimeUnit":"ns","traceEvents":[)"
        "\n"
        R"({{"ph":"M","pid":1,"name":"{}","args":{{"device":{},"name":{},"is_gpu":{:d},"timer_floor_ns":{},"origin":{}}}}})",
        kOpening, json_string(device.id), json_string(device.name), device.is_gpu, profile_.timer_floor,
        static_cast<int>(profile_.origin)));
    for (const std::string& caveat : profile_.caveats) metadata(kCaveat, 0, caveat, {});
    if (profile_.description) metadata(kDescription, 0, description_to_json(*profile_.description), {});
    const auto [elapsed, running, waiting] = profile_.core_waits;
    event("M", 0,
          fmt::format(R"("name":"{}","args":{{"elapsed":{},"running":{},"waiting":{}}})", kCoreWaits, elapsed,
                      running, waiting));
    metadata("process_name", 0, "PhaseLens on " + device.name, {});
    metadata("thread_name", 0, "steps", {});
    for (const Step& step : profile_.steps) write(step);
    for (const Span& span : profile_.spans) write(span);
    file_.write("\n]}\n");
  }

 private:
  void event(std::string_view type, int lane, std::string_view rest) {
    file_.write(
        fmt::format(",\n"
                    R"({{"ph":"{}","pid":1,"tid":{},{}}})",
                    type, lane, rest));
  }

  void metadata(std::string_view what, int lane, std::string_view name, LaneKind kind) {
    event("M", lane,
          fmt::format(R"("name":"{}","args":{{"name":{},"kind":{}}})", what, json_string(name),
                      static_cast<int>(kind)));
  }

  std::string times(Nanoseconds start, Nanoseconds end) const {
    return fmt::format(R"("ts":{},"dur":{})", microseconds(start - origin_), microseconds(end - start));
  }

  const std::string& quoted(Label label) {
    std::string& text = quoted_[label];
    if (text.empty()) text = json_string(label.text());
    return text;
  }

  void write(const Step& step) {
    event(
        "X", 0,
        fmt::format(
            R"("cat":"{0}","name":"frame {1}",{2},"args":{{"run":{3},"step":{4},"frame":{1},"warmup":{5:d}}})",
            kStepCategory, step.frame, times(step.start, step.end), step.run, step.number, step.warmup));
  }

  void write(const Span& span) {
    const auto [known, is_new] = lanes_.try_emplace(span.lane, static_cast<int>(lanes_.size()) + 1);
    const int lane = known->second;
    if (is_new) metadata("thread_name", lane, span.lane.text(), span.lane_kind);
    event(
        "X", lane,
        fmt::format(
            R"("cat":"{}","name":{},{},"args":{{"stage":{},"step":{},"bytes":{},"correlation":{},"action":{},"pageable":{:d}}})",
            phase_name(span.phase), quoted(span.name), times(span.start, span.end), quoted(span.stage),
            span.step, span.bytes, static_cast<std::int64_t>(span.correlation), static_cast<int>(span.action),
            span.is_pageable));
    if (!launched_.contains(span.correlation)) return;
    event(span.lane_kind == LaneKind::device ? "f" : "s", lane,
          fmt::format(R"("cat":"launch","name":"launch","bp":"e","id":{},"ts":{})", span.correlation,
                      microseconds(span.start - origin_)));
  }

  OutputFile& file_;
  const Profile& profile_;
  Nanoseconds origin_ = 0;
  std::unordered_set<std::uint64_t> launched_;
  std::unordered_map<Label, int, LabelHash> lanes_;
  std::unordered_map<Label, std::string, LabelHash> quoted_;
};

}  // namespace

void write_chrome_trace(OutputFile& file, const Profile& profile) { TraceWriter(file, profile).write(); }

bool OwnTraceReader::recognises(const ChromeEvent& event) {
  return event.type == "M" && event.name == kOpening;
}

void OwnTraceReader::add(const ChromeEvent& event) {
  const auto integer = [&](std::string_view key) { return static_cast<int>(event.number(key)); };
  if (event.type == "X" && event.duration >= 0 && event.start >= 0) {
    if (event.category != kStepCategory) {
      add_span(event);
    } else if (profile_.steps.empty() || event.start >= profile_.steps.back().end) {
      profile_.steps.push_back({integer("run"), integer("step"), integer("frame"), integer("warmup") != 0,
                                event.start, event.start + event.duration});
    }
  } else if (recognises(event)) {
    profile_.device = {unescape_json(event.argument("device")), unescape_json(event.argument("name")),
                       integer("is_gpu") != 0};
    profile_.timer_floor = event.number("timer_floor_ns");
    profile_.origin = as_enum(event.number("origin"), kLastOrigin);
  } else if (event.name == kCaveat) {
    profile_.caveats.push_back(unescape_json(event.argument("name")));
  } else if (event.name == kDescription) {
    if (auto description = description_from_json(unescape_json(event.argument("name"))))
      profile_.description = std::make_shared<const RunDescription>(*std::move(description));
  } else if (event.name == kCoreWaits) {
    profile_.core_waits = {event.number("elapsed"), event.number("running"), event.number("waiting")};
  } else if (event.name == "thread_name") {
    lanes_[std::string(event.thread)] = {label(event.argument("name")),
                                         as_enum(event.number("kind"), LaneKind::device)};
  }
}

void OwnTraceReader::add_span(const ChromeEvent& event) {
  const auto lane = lanes_.find(event.thread);
  const auto* phase = std::ranges::find(kPhases, event.category, phase_name);
  if (lane == lanes_.end() || phase == kPhases.end()) return;
  const Activity activity{*phase, label(event.argument("stage")), label(event.name),
                          as_enum(event.number("action"), kLastAction), event.number("pageable") != 0};
  const int step = std::max(kNoStep, static_cast<int>(event.number("step")));
  Span& span = profile_.spans.emplace_back(
      make_span(lane->second, activity, step, event.start, event.start + event.duration));
  span.bytes = event.number("bytes");
  span.correlation = event.number("correlation");
}

Label OwnTraceReader::label(std::string_view text) {
  const std::uint32_t number = names_.number(text, [&] { return unescape_json(text); });
  return names_.labels()[number];
}

Profile OwnTraceReader::finish() && {
  profile_.drop_unowned_spans();
  return std::move(profile_);
}

}  // namespace phaselens
