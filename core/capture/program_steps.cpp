#include "core/capture/program_steps.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/text.h"
#include "core/profile/name_traits.h"

namespace phaselens {
namespace {

using wire::Kind;
using Events = std::span<const CapturedEvent>;

// Of the time from its first start to its last end, which a repeated range must cover in order to stand for
// steps.
constexpr double kLeastRangeCoverage = 0.7;

bool is_batch(const CapturedEvent& event) {
  return event.kind == Kind::range && is_data_loader(event.text.text());
}

std::string without_digits(std::string_view name) {
  std::string kind(name);
  std::erase_if(kind, [](char c) { return c >= '0' && c <= '9'; });
  return std::string(trim(kind));
}

struct Repeats {
  const CapturedEvent* first = nullptr;
  std::vector<Interval> times = {};
  Nanoseconds covered = 0;
};

// "frame 7" and "frame 8" are one kind. Each thread's are apart.
std::optional<Repeats> longest_repeats(Events events, const StepRule& rule) {
  std::map<std::pair<std::string, std::pair<std::int32_t, std::uint32_t>>, Repeats> kinds;
  for (const CapturedEvent& event : events) {
    if (event.kind != Kind::range || is_batch(event)) continue;
    const std::string kind = without_digits(event.text.text());
    if (rule.by == StepRule::By::range && rule.range != event.text.text() && rule.range != kind) continue;
    Repeats& repeats = kinds.try_emplace({kind, event.lane()}, Repeats{&event}).first->second;
    if (!repeats.times.empty() && event.start < repeats.times.back().end) continue;
    repeats.times.push_back({event.start, event.end});
    repeats.covered += event.end - event.start;
  }
  std::erase_if(kinds, [&](const auto& kind) {
    const auto& [first, times, covered] = kind.second;
    return rule.by != StepRule::By::range &&
           (times.size() < 2 ||
            static_cast<double>(covered) <
                kLeastRangeCoverage * static_cast<double>(times.back().end - times.front().start));
  });
  if (kinds.empty()) return std::nullopt;
  return std::ranges::max_element(kinds, {}, [](const auto& kind) { return kind.second.covered; })->second;
}

// What the loop does between two ranges is part of the earlier step.
ProgramSteps steps_from(Repeats repeats) {
  for (std::size_t i = 1; i < repeats.times.size(); ++i) repeats.times[i - 1].end = repeats.times[i].start;
  return {.marks = std::move(repeats.times),
          .range = repeats.first,
          .note = fmt::format("Each \"{}\" range is taken for a step.",
                              shorten(without_digits(repeats.first->text.text()), 60))};
}

// When the program had done with its last frame: it reads on, or gives the device its last work.
Nanoseconds end_of_last_frame(Events events, const CapturedEvent& frame) {
  Nanoseconds end = frame.end;
  bool has_read_on = false;
  for (const CapturedEvent& event : events) {
    if (event.start < frame.end || event.process != frame.process) continue;
    const bool is_reading =
        event.kind == Kind::fetch || (event.kind == Kind::decode && event.text == frame.text);
    if (is_reading && !std::exchange(has_read_on, true)) end = std::max(end, event.start);
    if (event.is_on_device() || (!has_read_on && event.kind == Kind::decode)) end = std::max(end, event.end);
  }
  return end;
}

// A frame's step begins with the first read after the frame before. A call that finds no frame ready does not
// count, since many loops make one before they work on the frame that they have.
ProgramSteps steps_from(Events events, const std::vector<const CapturedEvent*>& frames) {
  ProgramSteps steps{.note = "Each decoded frame is taken for a step."};
  Nanoseconds after = events.front().start;
  for (const CapturedEvent* frame : frames) {
    if (frame->start < after) continue;
    const auto read =
        std::find_if(std::ranges::lower_bound(events, after, {}, &CapturedEvent::start), events.end(),
                     [&](const CapturedEvent& event) {
                       return &event == frame || (event.kind == Kind::fetch && event.lane() == frame->lane());
                     });
    if (!steps.marks.empty()) steps.marks.back().end = read->start;
    steps.marks.push_back({read->start, frame->end});
    steps.frames.push_back(static_cast<int>(frame->bytes));
    after = frame->end;
  }
  steps.marks.back().end = std::max(after, end_of_last_frame(events, *frames.back()));
  return steps;
}

}  // namespace

std::optional<StepRule> StepRule::parse(std::string_view text) {
  constexpr std::string_view kRange = "range:";
  if (text == "auto") return StepRule();
  if (text == "decode") return StepRule{By::decode};
  if (text == "period") return StepRule{By::period};
  if (!text.starts_with(kRange) || text == kRange) return std::nullopt;
  return StepRule{By::range, std::string(text.substr(kRange.size()))};
}

// Videos that are read one after the other all count. Of those that are read side by side, only one does.
std::vector<const CapturedEvent*> main_video_frames(Events events) {
  const auto decoder_of = [](const CapturedEvent* frame) {
    return std::pair(frame->process, frame->correlation);
  };
  std::vector<const CapturedEvent*> frames;
  std::map<std::pair<std::int32_t, std::uint64_t>, std::size_t> counts;
  std::size_t switches = 0;
  for (const CapturedEvent& event : events) {
    if (event.kind != Kind::frame) continue;
    if (!frames.empty() && decoder_of(frames.back()) != decoder_of(&event)) ++switches;
    ++counts[decoder_of(frames.emplace_back(&event))];
  }
  if (switches <= 2 * counts.size()) return frames;
  const auto busiest =
      std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
  std::erase_if(frames, [&](const CapturedEvent* frame) { return decoder_of(frame) != busiest; });
  return frames;
}

ProgramSteps find_program_steps(Events events, const StepRule& rule) {
  using enum StepRule::By;
  if (rule.by == period) return {};
  if (rule.by != decode) {
    if (std::optional<Repeats> repeats = longest_repeats(events, rule))
      return steps_from(*std::move(repeats));
    if (rule.by == range)
      return {.note = fmt::format("No range is called \"{}\", so the steps were looked for.",
                                  shorten(rule.range, 60))};
    if (std::ranges::count_if(events, is_batch) >= 2) return {};
  }
  const std::vector<const CapturedEvent*> frames = main_video_frames(events);
  if (frames.size() >= (rule.by == decode ? 1U : 2U)) return steps_from(events, frames);
  return {.note = rule.by == decode ? "No decoded frame was seen, so the steps were looked for." : ""};
}

}  // namespace phaselens
