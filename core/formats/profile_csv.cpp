#include "core/formats/profile_csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/formats/csv_table.h"
#include "core/profile/frames.h"

namespace phaselens {
namespace {

// To the nanosecond, so that the shares add up exactly.
std::string milliseconds(Nanoseconds time) { return fmt::format("{:.6f}", to_milliseconds(time)); }

int count_runs(const Profile& profile) { return profile.steps.empty() ? 0 : profile.steps.back().run + 1; }

using WriteRun = std::function<void(const ListedRun&, int first_number, Nanoseconds origin)>;

void for_written_runs(std::span<const ListedRun> runs, const WriteRun& write) {
  std::optional<Nanoseconds> origin;
  int first_number = 0;
  for (const ListedRun& run : runs) {
    if (run.is_written && !run.profile->steps.empty()) {
      origin = origin.value_or(run.profile->steps.front().start);
      write(run, first_number, *origin);
    }
    first_number += count_runs(*run.profile);
  }
}

}  // namespace

std::string name_run(int index, std::string_view title, std::string_view device) {
  const std::string name = fmt::format("Run {} · {}", index, title);
  return device.empty() || device == title ? name : fmt::format("{} · {}", name, device);
}

void write_timings_csv(OutputFile& file, std::span<const ListedRun> runs, TimeRange times) {
  file.write(
      "run,step,frame,warmup,device,start_ms,wall_ms,decode_ms,transfer_ms,kernel_ms,sync_ms,setup_ms,"
      "host_ms,idle_ms,decode_busy_ms,transfer_busy_ms,kernel_busy_ms,sync_busy_ms,launch_ms,upload_bytes,"
      "download_bytes,pass,run_name\n");
  for_written_runs(runs, [&](const ListedRun& run, int first_number, Nanoseconds origin) {
    const Profile& profile = *run.profile;
    const std::string device = csv_text(profile.device.id);
    const std::string name = csv_text(run.name);
    PassFinder passes(profile.origin);
    for (const StepTiming& timing : attribute(profile.spans, profile.steps)) {
      const Step& step = timing.step;
      const bool is_backward = passes.is_backward(step);
      if (!times.touches(step.start, step.end)) continue;
      std::string row =
          fmt::format("{},{},{},{:d},{},{},{}", first_number + step.run, step.number, step.frame, step.warmup,
                      device, milliseconds(step.start - origin), milliseconds(step.wall()));
      for (const Phase phase : kPhases) row += ',' + milliseconds(timing.wall[phase]);
      for (const Phase phase : kMainPhases) row += ',' + milliseconds(timing.busy[phase]);
      file.write(fmt::format("{},{},{},{},{},{}\n", row, milliseconds(timing.launch), timing.upload_bytes,
                             timing.download_bytes, is_backward ? "backward" : "forward", name));
    }
  });
}

void write_spans_csv(OutputFile& file, std::span<const ListedRun> runs, TimeRange times) {
  file.write("run,step,frame,lane,phase,stage,name,start_ms,duration_ms,bytes\n");
  for_written_runs(runs, [&](const ListedRun& run, int first_number, Nanoseconds origin) {
    const Profile& profile = *run.profile;
    std::vector<const Span*> in_order;
    in_order.reserve(profile.spans.size());
    for (const Span& span : profile.spans) {
      if (span.step < std::ssize(profile.steps)) in_order.push_back(&span);
    }
    std::ranges::stable_sort(in_order, {}, &Span::start);
    for (const Span* span : in_order) {
      const Step* step = span->step == kNoStep ? nullptr : &profile.steps.at(span->step);
      if (!(step != nullptr ? times.touches(step->start, step->end) : times.touches(span->start, span->end)))
        continue;
      file.write(fmt::format(
          "{},{},{},{},{},{},{},{}\n",
          step != nullptr ? fmt::format("{},{},{}", first_number + step->run, step->number, step->frame)
                          : ",,",
          csv_text(span->lane.text()), phase_name(span->phase), csv_text(span->stage.text()),
          csv_text(span->name.text()), milliseconds(span->start - origin), milliseconds(span->duration()),
          span->bytes));
    }
  });
}

}  // namespace phaselens
