#include "core/capture/capture_report.h"

#include <fmt/core.h>

#include "core/base/text.h"

namespace phaselens {
namespace {

using wire::Kind;

std::int64_t count_copies(const CaptureFacts& facts) {
  return facts.count(Kind::upload) + facts.count(Kind::download) + facts.count(Kind::device_copy);
}

std::string describe_sources(const CaptureFacts& facts) {
  std::vector<std::string> seen;
  std::vector<std::string> unseen;
  if (!facts.sources.empty()) {
    const std::int64_t copies = count_copies(facts);
    seen.push_back(fmt::format("{}: {} and {} {}", join(facts.sources, " and "),
                               counted(facts.count(Kind::kernel), "kernel"), copies,
                               copies == 1 ? "copy" : "copies"));
  }
  for (const char* source : {"CUDA", "OpenCL"}) {
    if (!facts.sources.contains(source)) unseen.emplace_back(source);
  }
  const auto list = [&](const char* source, Kind kind, const char* noun) {
    if (facts.count(kind) > 0) {
      seen.push_back(fmt::format("{}: {}", source, counted(facts.count(kind), noun)));
    } else {
      unseen.emplace_back(source);
    }
  };
  list("decoding by libav", Kind::frame, "frame");
  list("NVTX or a DataLoader", Kind::range, "range");
  list("Python", Kind::python_stack, "sample");
  return fmt::format("Seen     {}\nNot seen {}\n", seen.empty() ? "nothing" : join(seen, "; "),
                     unseen.empty() ? "nothing" : join(unseen, "; "));
}

Figure count_figure(const char* key, const char* label, std::int64_t count) {
  return {key, label, static_cast<double>(count), std::to_string(count)};
}

}  // namespace

RunDescription describe_capture(const Capture& capture, const std::optional<ProgramEnd>& end) {
  const CaptureFacts& facts = capture.facts;
  const double wall_ms = to_milliseconds(capture.end - capture.start);
  const std::string state = !end                   ? "was still running"
                            : end->was_ended_by_us ? "was stopped"
                                                   : fmt::format("ended with status {}", end->status);
  StageReport report{
      .lines = fmt::format("Program  {}\n{:9}It {} after {}\n{}", shorten(capture.command, 300), "", state,
                           format_duration(wall_ms), describe_sources(facts)),
      .figures = {{"wall_ms", "Whole run", wall_ms, format_duration(wall_ms)},
                  count_figure("decoded_frames", "Decoded frames", facts.count(Kind::frame)),
                  count_figure("python_samples", "Python samples", facts.count(Kind::python_stack)),
                  count_figure("dropped_events", "Dropped events", facts.dropped)},
      .stage = "program"};
  if (end) report.figures.push_back(count_figure("exit_status", "Exit status", end->status));
  return {.input = capture.command, .reports = {std::move(report)}};
}

std::optional<double> whole_run_ms_of(const Profile& profile) {
  if (!profile.description || profile.description->reports.empty()) return std::nullopt;
  const std::vector<Figure>& figures = profile.description->reports.front().figures;
  const auto wall = std::ranges::find(figures, "wall_ms", &Figure::key);
  return wall != figures.end() ? std::optional(wall->value) : std::nullopt;
}

std::vector<std::string> capture_caveats(const Capture& capture) {
  const CaptureFacts& facts = capture.facts;
  std::vector<std::string> caveats(facts.problems.begin(), facts.problems.end());
  if (facts.dropped > 0)
    caveats.push_back(
        fmt::format("Dropped, and missing from every figure: {}. The program never waits for the recorder.",
                    counted(facts.dropped, "event")));
  if (facts.forgotten > 0)
    caveats.push_back(fmt::format("The figures are of the newest {}, and not of the {} before those.",
                                  counted(std::ssize(capture.events), "event"), facts.forgotten));
  if (facts.unnamed > 0)
    caveats.push_back(
        fmt::format("It used too many different names, so {} have none.", counted(facts.unnamed, "event")));
  return caveats;
}

}  // namespace phaselens
