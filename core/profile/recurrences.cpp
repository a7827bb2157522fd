#include "core/profile/recurrences.h"

#include <algorithm>
#include <unordered_map>

#include "core/profile/python_names.h"

namespace phaselens {
namespace {

class Gatherer {
 public:
  Recurrences gather(std::span<const Span> spans, const LaunchIndex& launches, Interval whole) && {
    std::vector<Interval> setting_up;
    std::vector<Nanoseconds> host_work;
    for (const Span& span : spans) {
      if (span.lane_kind == LaneKind::device) {
        if (!launches.predates_record(span)) add_device_work(span, launches.launch_time(span));
      } else if (span.phase == Phase::setup && span.correlation == 0) {
        if (span.lane_kind == LaneKind::driver) setting_up.push_back({span.start, span.end});
      } else if (span.start < whole.end) {
        add_host_work(span);
        // A launch stands for kernels whose times were lost, and a node on the CPU for itself.
        if (span.action == Action::launch_kernel || span.phase == Phase::kernel)
          found_.work.push_back(span.start);
        if (found_.work.empty() && span.lane_kind == LaneKind::driver && span.phase != Phase::decode)
          host_work.push_back(span.start);
      }
    }
    found_.has_kernels = !found_.work.empty();
    if (!found_.has_kernels) found_.work = std::move(host_work);
    std::ranges::sort(found_.work);
    std::ranges::sort(found_.pauses);
    found_.running_time = static_cast<double>(whole.end - whole.start - union_length(setting_up));
    // Streams run their work in another order than it was launched in, and a graph's all at one launch.
    for (Series& series : found_.series) {
      std::ranges::sort(series.starts);
      series.starts.erase(std::ranges::unique(series.starts).begin(), series.starts.end());
    }
    return std::move(found_);
  }

 private:
  using Key = std::pair<Label, Label>;
  struct KeyHash {
    std::size_t operator()(const Key& key) const { return key.first.hash() * 31 + key.second.hash(); }
  };

  Series& series_of(const Key& key, const Span& span) {
    const auto [known, is_new] = numbers_.try_emplace(key, found_.series.size());
    return is_new ? found_.series.emplace_back(Series{&span}) : found_.series[known->second];
  }

  void add_device_work(const Span& span, std::optional<Nanoseconds> launch) {
    // Unified memory moves when it likes.
    if (span.phase != Phase::kernel && !launch && span.correlation == 0 && span.bytes > 0) return;
    Series& series = series_of({span.name, {}}, span);
    series.starts.push_back(launch.value_or(span.start));
    series.last_end = std::max(series.last_end, series.starts.back());
    if (span.action == Action::upload || span.action == Action::download)
      found_.pauses.push_back(series.starts.back());
    if (span.phase == Phase::kernel) found_.work.push_back(series.starts.back());
  }

  void add_host_work(const Span& span) {
    const bool is_range = span.action == Action::user_range;
    if (span.lane_kind != LaneKind::driver && !is_range) return;
    Series& series = series_of({is_range ? without_digits(span.name) : span.name, span.lane}, span);
    if (span.phase != Phase::host && span.phase != Phase::kernel) found_.pauses.push_back(span.start);
    if (!series.starts.empty() && span.start < series.last_end) return;
    series.starts.push_back(span.start);
    series.last_end = span.end;
    series.covered += span.duration();
  }

  // Ranges such as "iteration 7" and "iteration 8" are one kind.
  Label without_digits(Label name) {
    const auto [known, is_new] = kinds_.try_emplace(name);
    if (is_new) {
      std::string kind(name.text());
      std::erase_if(kind, [](char c) { return c >= '0' && c <= '9'; });
      known->second = std::string_view(kind);
    }
    return known->second;
  }

  Recurrences found_;
  std::unordered_map<Key, std::size_t, KeyHash> numbers_;
  std::unordered_map<Label, Label, LabelHash> kinds_;
};

}  // namespace

bool Series::is_kernel_or_operator() const {
  return first->phase == Phase::kernel || (first->phase == Phase::host && first->stage == first->name &&
                                           python_file_of(first->name.text()).empty());
}

Recurrences gather_recurrences(std::span<const Span> spans, const LaunchIndex& launches, Interval whole) {
  return Gatherer().gather(spans, launches, whole);
}

}  // namespace phaselens
