#include "core/profile/loop_finder.h"

#include <algorithm>
#include <map>

#include "core/profile/name_traits.h"
#include "core/profile/recurrences.h"

namespace phaselens {
namespace {

// Of the time, which a repeated range must cover in order to stand for steps.
constexpr double kLeastRangeCoverage = 0.7;
// Of the kernels or of the time, which a period must account for.
constexpr double kLeastLoopCoverage = 0.5;
// Of the names that come regularly. Fewer are something that the loop does now and then, such as logging.
constexpr double kLeastSupport = 0.1;
// So few turns agree too easily by chance, so they need more.
constexpr std::size_t kFewTurns = 5;
constexpr std::size_t kMostLayers = 100;

template <class Value>
Value median_of(std::vector<Value> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// Where the same work comes in bursts of one size, only the pauses tell the steps apart.
std::vector<Nanoseconds> starts_of_bursts(const std::vector<Nanoseconds>& starts) {
  constexpr std::size_t kLeastBursts = 3;
  std::vector<Nanoseconds> lengths(starts.size() - 1);
  for (std::size_t i = 0; i < lengths.size(); ++i) lengths[i] = starts[i + 1] - starts[i];
  std::vector<Nanoseconds> sorted = lengths;
  std::ranges::sort(sorted);
  const Nanoseconds usual = sorted[(sorted.size() - 1) / 2];
  const auto is_pause = [&](Nanoseconds length) { return length - usual > usual / 2; };
  const std::size_t size = 1 + (std::ranges::find_if(lengths, is_pause) - lengths.begin());
  if (size < 2 || starts.size() % size != 0 || starts.size() / size < kLeastBursts) return starts;
  std::vector<Nanoseconds> bursts{starts.front()};
  for (std::size_t i = 1; i < starts.size(); ++i) {
    if ((i % size == 0) != is_pause(lengths[i - 1])) return starts;
    if (i % size == 0) bursts.push_back(starts[i]);
  }
  return bursts;
}

class LoopFinder {
 public:
  LoopFinder(Recurrences seen, Interval whole) : seen_(std::move(seen)), whole_(whole) {}

  std::optional<Loop> find() const {
    const Series* range = repeated_range();
    if (range != nullptr && !is_data_loader(range->first->name.text()))
      return loop_around(*range, range->starts, Loop::Clue::range);
    for (const Series& series : seen_.series) {
      if (series.first->lane_kind != LaneKind::driver || !is_data_loader(series.first->name.text())) continue;
      if (const auto batches = with_work(series); batches.size() >= 2)
        return loop_around(series, batches, Loop::Clue::batch);
    }
    const Series* beat = longest_period();
    if (beat == nullptr || are_layers(*beat)) return std::nullopt;
    return loop_around(*beat, is_all_alike(*beat) ? starts_of_bursts(beat->starts) : beat->starts,
                       Loop::Clue::period);
  }

 private:
  const Series* repeated_range() const {
    const Series* best = nullptr;
    for (const Series& series : seen_.series) {
      if (series.is_range() && series.count() >= 2 && (best == nullptr || series.covered > best->covered))
        best = &series;
    }
    const double least = kLeastRangeCoverage * static_cast<double>(whole_.end - whole_.start);
    return best != nullptr && static_cast<double>(best->covered) > least ? best : nullptr;
  }

  // How much work follows each start, up to the next one or the end.
  std::vector<double> work_in_turns(const Series& series) const {
    std::vector<double> counts;
    auto from = std::ranges::lower_bound(seen_.work, series.starts.front());
    for (std::size_t i = 1; i <= series.count(); ++i) {
      const auto to =
          i < series.count() ? std::lower_bound(from, seen_.work.end(), series.starts[i]) : seen_.work.end();
      counts.push_back(static_cast<double>(to - from));
      from = to;
    }
    return counts;
  }

  double work_before(const Series& series) const {
    return static_cast<double>(std::ranges::lower_bound(seen_.work, series.starts.front()) -
                               seen_.work.begin());
  }

  // Whether the last turn has as much work as the one before, counting what precedes the first.
  bool ends_whole(const Series& series) const {
    const std::vector<double> counts = work_in_turns(series);
    const double usual = counts.rbegin()[1];
    return counts.back() + work_before(series) >= 0.9 * usual;
  }

  // Leaves out the call that finds a loader empty, and that of a second loader in the same step.
  std::vector<Nanoseconds> with_work(const Series& batches) const {
    const std::vector<double> counts = work_in_turns(batches);
    const double least = std::max(1.0, median_of(counts) / 10);
    std::vector<Nanoseconds> starts;
    std::size_t first = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] < least) continue;
      starts.push_back(batches.starts[first]);
      first = i + 1;
    }
    return starts;
  }

  // Whether it cuts most of the run into turns with about the same amount of work.
  bool is_regular(const Series& series) const {
    if (series.count() < 2 || series.first->lane_kind == LaneKind::worker) return false;
    const auto turns = static_cast<double>(series.count());
    std::vector<double> counts = work_in_turns(series);
    // What came before the first start is the rest of the last turn.
    counts.back() += work_before(series);
    if (series.count() > 2) counts.pop_back();
    const double usual = median_of(counts);
    const double slack = (series.count() > 3 ? 0.25 : 0.1) * usual;
    const auto alike = std::ranges::count_if(counts, [&](double n) { return std::abs(n - usual) <= slack; });
    // Of a few turns only the first may, for its warm-up.
    const bool may_differ =
        series.count() > kFewTurns ||
        (series.count() > 3 && std::abs(counts[0] - usual) > slack && alike + 1 == std::ssize(counts));
    if (usual == 0 || 5 * alike < (may_differ ? 3 : 5) * std::ssize(counts)) return false;
    const double time = static_cast<double>(series.starts.back() - series.starts[0]) * turns / (turns - 1);
    return seen_.has_kernels ? usual * turns >= kLeastLoopCoverage * static_cast<double>(seen_.work.size())
                             : time >= kLeastLoopCoverage * seen_.running_time;
  }

  // A step's layers repeat too, so the fewest turns that enough names agree on are the steps.
  const Series* longest_period() const {
    std::map<std::size_t, std::vector<const Series*>> by_count;
    double regular = 0;
    for (const Series& series : seen_.series) {
      if (!is_regular(series)) continue;
      by_count[series.count()].push_back(&series);
      ++regular;
    }
    for (const auto& [count, own] : by_count) {
      // Where the record starts or ends within a turn, some names have one more.
      const auto more = by_count.find(count + 1);
      const std::size_t others = more != by_count.end() ? more->second.size() : 0;
      if (own.size() < others || static_cast<double>(own.size() + others) < kLeastSupport * regular) continue;
      const bool is_beyond_chance = count > kFewTurns || (count > 2 && ends_whole(*own.front()));
      if (is_beyond_chance || std::ranges::any_of(own, &Series::is_kernel_or_operator)) return own.front();
    }
    return nullptr;
  }

  // Whether nothing that recurs is rarer than the beat.
  bool is_all_alike(const Series& beat) const {
    return std::ranges::none_of(seen_.series, [&](const Series& series) {
      return series.count() > 2 && series.count() + 1 < beat.count();
    });
  }

  // One pass through a network also repeats, but between a stem and a head of its own, and without a pause.
  bool are_layers(const Series& beat) const {
    std::size_t paused = 0;
    for (std::size_t i = 1; i < beat.count(); ++i) {
      const auto pause = std::ranges::lower_bound(seen_.pauses, beat.starts[i - 1]);
      paused += pause != seen_.pauses.end() && *pause < beat.starts[i] ? 1 : 0;
    }
    if (2 * paused >= beat.count() || beat.count() > kMostLayers) return false;
    bool has_stem = false;
    bool has_head = false;
    for (const Series& series : seen_.series) {
      const auto first = std::ranges::lower_bound(series.starts, beat.starts.front());
      const auto within = std::lower_bound(first, series.starts.end(), beat.starts.back()) - first;
      if (within > 0 || !series.is_kernel_or_operator()) continue;
      has_stem |= series.starts.front() < beat.starts.front();
      has_head |= series.starts.back() > beat.starts.back();
    }
    return has_stem && has_head;
  }

  // Whether it comes once before each of the starts. Input is asked for once more, and found to be at its
  // end.
  static bool leads(const Series& series, std::span<const Nanoseconds> starts) {
    const bool has_extra = series.first->phase == Phase::decode && series.count() == starts.size() + 1;
    if (series.first->lane_kind == LaneKind::worker || (series.count() != starts.size() && !has_extra))
      return false;
    for (std::size_t i = 0; i < starts.size(); ++i) {
      if (series.starts[i] > starts[i] || (i > 0 && series.starts[i] <= starts[i - 1])) return false;
    }
    return true;
  }

  // Moves the starts back to the top of the loop: the earliest thing that happens once in each turn.
  Loop loop_around(const Series& clue_series, std::span<const Nanoseconds> starts, Loop::Clue clue) const {
    Loop loop{clue, clue_series.first->name, clue_series.first->lane, {}};
    std::span<const Nanoseconds> tops = starts;
    for (const Series& series : seen_.series) {
      if (series.starts[0] >= tops[0] || !leads(series, starts)) continue;
      tops = std::span(series.starts).first(starts.size());
      if (clue == Loop::Clue::period) loop.name = series.first->name;
    }
    std::vector<Nanoseconds> lengths;
    for (std::size_t i = 1; i < tops.size(); ++i) {
      loop.turns.push_back({tops[i - 1], tops[i]});
      lengths.push_back(tops[i] - tops[i - 1]);
    }
    loop.turns.push_back({tops.back(), end_of_loop(tops, median_of(lengths))});
    return loop;
  }

  // Where what recurs is last done, without what the program does with the same names long afterwards.
  Nanoseconds end_of_loop(std::span<const Nanoseconds> tops, Nanoseconds usual_turn) const {
    Nanoseconds end = tops.back();
    for (const Series& series : seen_.series) {
      if (series.count() < tops.size() || series.starts.back() < tops.back()) continue;
      if (series.first->lane_kind == LaneKind::worker && series.count() != tops.size()) continue;
      const bool is_late = (series.starts.back() - tops.back()) / 2 > usual_turn;
      end = std::max(end, series.count() % tops.size() == 0 || !is_late
                              ? series.last_end
                              : std::min(series.last_end, tops.back() + usual_turn));
    }
    return std::max(tops.back(), std::min(end, whole_.end));
  }

  Recurrences seen_;
  Interval whole_;
};

}  // namespace

std::optional<Loop> find_loop(std::span<const Span> spans, const LaunchIndex& launches, Interval whole) {
  return LoopFinder(gather_recurrences(spans, launches, whole), whole).find();
}

}  // namespace phaselens
