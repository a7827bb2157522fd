#include "core/capture/python_spans.h"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <optional>
#include <unordered_map>
#include <utility>

#include "core/capture/source_calls.h"
#include "core/profile/name_traits.h"
#include "core/profile/python_names.h"

namespace phaselens {
namespace {

using wire::Kind;
using Stack = std::vector<Label>;

constexpr Nanoseconds kNever = std::numeric_limits<Nanoseconds>::max();
constexpr std::size_t kMostDepth = 12;
// Each change of stack takes twice this, so that spans nest strictly, a nanosecond apart.
constexpr auto kHalfCut = static_cast<Nanoseconds>(kMostDepth) + 1;
// A sample that waited for the interpreter's lock gets it within this long after the call that held it.
constexpr Nanoseconds kHandOver = 300'000;

// "step (/home/me/infer.py:14)" becomes "step (infer.py:14)", and a line outside any function just
// "infer.py:14".
Label brief_line(std::string_view name) {
  const std::string_view file = python_file_of(name);
  std::string text(name);
  text.erase(file.data() - name.data(), file.rfind('/') + 1);
  constexpr std::string_view kModule = "<module> (";
  if (text.starts_with(kModule)) text = text.substr(kModule.size(), text.size() - kModule.size() - 1);
  // Without its folder, a file may be taken for a library's.
  return is_users_line(text) ? std::string_view(text) : name;
}

// Keeps the user's lines, what the last of them calls, and the outermost frame that tells each phase.
Stack telling_frames(std::string_view text, SourceCalls& source) {
  Stack stack;
  std::optional<std::string> callee;  // set right after a line of the user's
  std::array<bool, 5> is_told{};
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    const std::string_view line = text.substr(0, end);
    const std::string_view name = line.substr(0, line.find('\t'));
    // Our own wrapper, and what it times exactly.
    if (contains(name, "(<string>:") || is_data_loader(name)) continue;
    const NameTraits traits(name);
    if (traits.is_users_line) {
      stack.push_back(brief_line(name));
      callee = source.callee_at(python_file_of(name), line.substr(name.size()));
      continue;
    }
    if (callee && traits.imports) callee = "import";
    if (callee && !callee->empty()) stack.emplace_back(*callee);
    const std::array tells{traits.imports, traits.compiles, traits.misses_cache, traits.suggests_input,
                           traits.sleeps || traits.waits_for_device};
    // One frame stays for its path, which tells the framework.
    bool is_kept = (callee.has_value() && !contains(name, " (<")) || stack.empty();
    for (std::size_t i = 0; i < tells.size(); ++i)
      is_kept = (tells[i] && !std::exchange(is_told[i], true)) || is_kept;
    if (is_kept) stack.emplace_back(name);
    callee.reset();
  }
  if (callee && !callee->empty()) stack.emplace_back(*callee);
  if (stack.size() > kMostDepth) stack.erase(stack.begin() + 1, stack.end() - (kMostDepth - 1));
  return stack;
}

struct Call {
  const CapturedEvent* event = nullptr;
  // Calls with one name after one name mostly come from one line.
  std::pair<std::string_view, std::string_view> kind;
  std::optional<Label> stack = {};
};

// From this time on, the thread is in this stack.
struct Cut {
  Nanoseconds time = 0;
  Label stack;
};

class Weaver {
 public:
  explicit Weaver(std::span<const CapturedEvent* const> events) {
    for (const CapturedEvent* event : events) {
      if (event->kind == Kind::python_stack) {
        samples_.push_back(event);
      } else if (event->kind == Kind::range) {
        range_edges_.insert(range_edges_.end(), {event->start, event->end});
      } else if (calls_.empty() || event->start >= calls_.back().event->end) {
        calls_.push_back(
            {event, {event->text.text(), calls_.empty() ? "" : calls_.back().event->text.text()}});
      }
    }
    std::ranges::sort(range_edges_);
  }

  void weave(const std::function<void(Label, Interval)>& add) {
    if (samples_.empty()) return;
    const std::vector<Cut> between = share_out_samples();
    guess_unsampled_calls();
    std::vector<std::pair<Label, Nanoseconds>> open;
    const auto change_to = [&](const Stack& stack, Nanoseconds time, bool closes_all) {
      const auto kept =
          closes_all ? 0
                     : std::ranges::mismatch(open, stack, {}, &std::pair<Label, Nanoseconds>::first).in1 -
                           open.begin();
      for (; std::ssize(open) > kept; open.pop_back())
        add(open.back().first, {open.back().second, time - std::ssize(open)});
      while (open.size() < stack.size()) open.emplace_back(stack[open.size()], time + 1 + std::ssize(open));
    };
    Nanoseconds earliest = 0;
    const auto cut_at = [&](Nanoseconds time, Label stack, bool closes_all) {
      time = std::max(time, earliest);
      change_to(frames_of(stack), time, closes_all);
      earliest = time + 2 * kHalfCut;
    };
    const std::vector<Cut> cuts = with_calls(between);
    auto edge = std::ranges::upper_bound(range_edges_, cuts.front().time);
    for (std::size_t i = 0; i < cuts.size(); ++i) {
      for (; i > 0 && edge != range_edges_.end() && *edge <= cuts[i].time; ++edge)
        cut_at(*edge, cuts[i - 1].stack, true);
      cut_at(cuts[i].time, cuts[i].stack, false);
    }
  }

 private:
  const Stack& frames_of(Label text) {
    const auto [known, is_new] = stacks_.try_emplace(text);
    if (is_new) known->second = telling_frames(text.text(), source_);
    return known->second;
  }

  Call* call_sampled_by(const CapturedEvent& sample) {
    auto call =
        std::ranges::upper_bound(calls_, sample.end, {}, [](const Call& c) { return c.event->start; });
    for (; call != calls_.begin() && call[-1].event->end + kHandOver > sample.end; --call) {
      const CapturedEvent& event = *call[-1].event;
      const bool held_it_up =
          sample.end - sample.start > kHandOver && event.start <= sample.start && event.end > sample.start;
      if (event.end >= sample.end || held_it_up) return &call[-1];
    }
    return nullptr;
  }

  // Half way, unless a range begins or ends between them, where the line is sure to have changed.
  Nanoseconds border_between(Nanoseconds earlier, Nanoseconds later) const {
    const auto edge = std::ranges::upper_bound(range_edges_, earlier);
    const bool is_only_edge =
        edge != range_edges_.end() && *edge < later && (edge + 1 == range_edges_.end() || edge[1] >= later);
    return is_only_edge ? *edge : std::midpoint(earlier, later);
  }

  bool sets_up(Label stack) {
    const auto [known, is_new] = setting_up_.try_emplace(stack);
    if (is_new) {
      known->second = std::ranges::any_of(frames_of(stack), [](Label frame) {
        const NameTraits traits(frame.text());
        return traits.imports || traits.compiles;
      });
    }
    return known->second;
  }

  // An import, or compiling, must not be spread over the steps that follow it for want of another sample.
  Interval up_to_calls(const CapturedEvent& sample, Interval reach) const {
    const auto next =
        std::ranges::upper_bound(calls_, sample.end, {}, [](const Call& c) { return c.event->start; });
    if (next != calls_.begin()) reach.start = std::max(reach.start, next[-1].event->end);
    if (next != calls_.end()) reach.end = next->event->start;
    return reach;
  }

  // A sample in a call tells only of that call. The others share the time between calls, each up to half way
  // to the next.
  std::vector<Cut> share_out_samples() {
    std::vector<Cut> cuts{{samples_.front()->start, {}}};
    std::optional<Nanoseconds> last_taken;
    for (const CapturedEvent* sample : samples_) {
      if (Call* call = call_sampled_by(*sample)) {
        call->stack = sample->text;
        sightings_[call->kind].push_back({sample->end, sample->text});
        continue;
      }
      Interval reach{last_taken ? border_between(*last_taken, sample->start) : cuts.front().time, kNever};
      if (sets_up(sample->text)) reach = up_to_calls(*sample, reach);
      while (cuts.size() > 1 && cuts.back().time >= reach.start && cuts.back().stack == Label())
        cuts.pop_back();
      cuts.push_back({std::max(reach.start, cuts.back().time), sample->text});
      if (reach.end != kNever) cuts.push_back({std::max(reach.end, cuts.back().time), {}});
      last_taken = sample->end;
    }
    cuts.push_back(
        {std::max(samples_.back()->end, calls_.empty() ? 0 : calls_.back().event->end) + 2 * kHalfCut, {}});
    return cuts;
  }

  // Most calls are too short to be sampled. Each gets the stack in which one of its kind was seen nearest in
  // time, so that several lines share them as they share the samples.
  void guess_unsampled_calls() {
    for (Call& call : calls_) {
      const auto known = sightings_.find(call.kind);
      if (call.stack || known == sightings_.end()) continue;
      const std::vector<Cut>& seen = known->second;
      const Nanoseconds time = call.event->start;
      const auto later = std::ranges::lower_bound(seen, time, {}, &Cut::time);
      const bool takes_earlier =
          later == seen.end() || (later != seen.begin() && time - later[-1].time < later->time - time);
      call.stack = later[takes_earlier ? -1 : 0].stack;
    }
  }

  // A call with no stack of its own gets none, since a neighbour's line would be blamed for it.
  std::vector<Cut> with_calls(std::span<const Cut> between) const {
    std::vector<Cut> cuts;
    auto next = between.begin();
    Label around;
    for (const auto& [event, kind, stack] : calls_) {
      for (; next != between.end() && next->time < event->start - kHalfCut; ++next)
        around = cuts.emplace_back(*next).stack;
      cuts.push_back({event->start - kHalfCut, stack.value_or(Label())});
      for (; next != between.end() && next->time <= event->end + kHalfCut; ++next) around = next->stack;
      cuts.push_back({event->end + kHalfCut, around});
    }
    cuts.insert(cuts.end(), next, between.end());
    return cuts;
  }

  SourceCalls source_;
  std::unordered_map<Label, bool, LabelHash> setting_up_;
  std::vector<const CapturedEvent*> samples_;
  std::vector<Call> calls_;  // only the outermost
  std::vector<Nanoseconds> range_edges_;
  std::map<decltype(Call::kind), std::vector<Cut>> sightings_;
  std::unordered_map<Label, Stack, LabelHash> stacks_;
};

}  // namespace

void weave_python_spans(std::span<const CapturedEvent* const> events,
                        const std::function<void(Label, Interval)>& add) {
  Weaver(events).weave(add);
}

}  // namespace phaselens
