#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "core/formats/description_json.h"
#include "core/formats/recording/recording_place.h"
#include "core/formats/recording/schema.h"

namespace phaselens {
namespace {

constexpr int kMostInt = std::numeric_limits<int>::max();

template <class Enum>
Enum read_enum(const Statement& row, int column, Enum last) {
  return static_cast<Enum>(row.integer(column, 0, static_cast<int>(last)));
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), lines.back().size() + 1));
  }
  return lines;
}

class Reader {
 public:
  Reader(const Database& database, const Progress& progress, Recording& recording)
      : database_(database), progress_(progress), recording_(recording) {}

  void read_setup() {
    SavedSetup& setup = recording_.setup;
    each_row("about", [&](const Statement& row) { recording_.machine = row.text(0); });
    each_row("setup", [&](const Statement& row) {
      setup.input = row.text(0);
      setup.device = row.text(1);
      setup.frames = {frame(row, 2), frame(row, 3)};
      setup.repeat = row.integer(4, 1, kMostInt);
    });
    each_row("files", [&](const Statement& row) {
      setup.files.push_back({std::string(row.text(0)), std::string(row.text(1))});
    });
    each_row_if_any("frame_times", [&](const Statement& row) { setup.frame_seconds.push_back(row.real(0)); });
    each_row_if_any("truth", [&](const Statement& row) {
      setup.truth = {std::string(row.text(0)),
                     {read_enum(row, 1, PointOrder::tyx), read_enum(row, 2, PointUnits::fractions)}};
    });
    each_row_if_any("length_scale", [&](const Statement& row) {
      setup.scale = {row.real(0), row.real(1), std::string(row.text(2))};
      if (real(row, 0) <= 0 || real(row, 1) <= 0) database_.fail("its known length is not positive");
    });
    each_row("stages", [&](const Statement& row) {
      setup.stages.push_back({std::string(row.text(0)), row.integer(1) != 0});
    });
    each_row("settings", [&](const Statement& row) {
      const auto stage = std::ranges::find(setup.stages, row.text(0), &SavedStage::id);
      if (stage != setup.stages.end()) stage->values[std::string(row.text(1))] = row.text(2);
    });
  }

  void read_points() {
    std::vector<Query>& queries = recording_.queries;
    std::unordered_map<std::int64_t, std::size_t> index_of_key;
    each_row("points", [&](const Statement& row) {
      index_of_key[row.integer(0)] = queries.size();
      queries.push_back({std::string(row.text(1)), anchor(row, 2)});
    });
    each_row("corrections", [&](const Statement& row) {
      if (const auto point = index_of_key.find(row.integer(0)); point != index_of_key.end())
        queries[point->second].corrections.push_back(anchor(row, 1));
    });
    read_edits(index_of_key);
    Statement extent = database_.prepare("SELECT min(frame), max(frame) + 1 FROM samples");
    extent.next();
    recording_.tracks = empty_tracks(queries.size(), {frame(extent, 0), frame(extent, 1)});
    each_row("samples", [&](const Statement& row) {
      const auto point = index_of_key.find(row.integer(0));
      if (point == index_of_key.end()) return;
      const Anchor at = anchor(row, 1);
      Track& track = recording_.tracks[point->second];
      if (track.frames().contains(at.frame))
        track.set(at.frame, {at.x, at.y, real(row, 5), row.integer(4, 0, 1)});
    });
  }

  void read_runs() {
    std::map<std::int64_t, SavedRun> runs;
    each_row("runs", [&](const Statement& row) {
      Profile profile{{std::string(row.text(4)), std::string(row.text(5)), row.integer(6) != 0},
                      row.integer(7),
                      {},
                      {},
                      read_enum(row, 3, kLastOrigin),
                      lines_of(row.text(8))};
      runs[row.integer(0)] = {std::string(row.text(1)), row.integer(2) != 0, std::move(profile)};
    });
    each_row_if_any("card_clocks", [&](const Statement& row) {
      const auto at = [&](int column) { return row.integer(column, 0, kMostInt); };
      runs[row.integer(0)].profile.clocks = {at(1), at(2), at(3), at(4), at(5), at(6), at(7), at(8)};
    });
    each_row_if_any("core_waits", [&](const Statement& row) {
      runs[row.integer(0)].profile.core_waits = {row.integer(1), row.integer(2), row.integer(3)};
    });
    each_row_if_any("descriptions", [&](const Statement& row) {
      std::optional<RunDescription> description = description_from_json(row.text(1));
      if (!description) database_.fail("a run's description in it cannot be read");
      runs[row.integer(0)].profile.description =
          std::make_shared<const RunDescription>(*std::move(description));
    });
    each_row("steps", [&](const Statement& row) {
      std::vector<Step>& steps = runs[row.integer(0)].profile.steps;
      check_times(steps.empty() ? row.integer(5) : steps.back().end, row.integer(5));
      check_times(row.integer(5), row.integer(6));
      steps.push_back({row.integer(1, 0, kMostInt / 2), row.integer(2, 0, kMostInt), frame(row, 3),
                       row.integer(4) != 0, row.integer(5), row.integer(6)});
    });
    std::unordered_map<std::int64_t, Label> labels;
    each_row("labels", [&](const Statement& row) { labels[row.integer(0)] = row.text(1); });
    each_row("spans", [&](const Statement& row) {
      check_times(row.integer(2), row.integer(3));
      const Activity activity{read_enum(row, 6, Phase::idle), labels[row.integer(7)], labels[row.integer(8)],
                              read_enum(row, 9, kLastAction), row.integer(10) != 0};
      Span& span = runs[row.integer(0)].profile.spans.emplace_back(
          make_span({labels[row.integer(4)], read_enum(row, 5, LaneKind::device)}, activity,
                    row.integer(1, kNoStep, kMostInt), row.integer(2), row.integer(3)));
      span.bytes = row.integer(11);
      span.correlation = row.integer(12);
    });
    for (auto& [id, run] : runs) {
      run.profile.drop_unowned_spans();
      if (!run.profile.steps.empty()) recording_.runs.push_back(std::move(run));
    }
  }

  // Without a description of its own, only the main run is known to have had the settings that were saved.
  void describe_main_run() {
    const SavedSetup& setup = recording_.setup;
    if (recording_.runs.empty() || setup.input.empty()) return;
    Profile& profile = recording_.runs[recording_.main_run()].profile;
    if (profile.description) return;
    RunDescription description{setup.input, static_cast<int>(recording_.queries.size())};
    for (const SavedStage& stage : setup.stages) {
      if (stage.is_on && (stage.id != "track" || description.points > 0))
        description.settings.push_back({stage.id, stage.values});
    }
    profile.description = std::make_shared<const RunDescription>(std::move(description));
  }

 private:
  void read_edits(const std::unordered_map<std::int64_t, std::size_t>& index_of_key) {
    recording_.edits.resize(recording_.queries.size());
    const auto each_edit = [&](const char* table, const auto& visit) {
      each_row_if_any(table, [&](const Statement& row) {
        if (const auto point = index_of_key.find(row.integer(0)); point != index_of_key.end())
          visit(row, FrameRange{frame(row, 1), frame(row, 2)}, recording_.edits[point->second]);
      });
    };
    each_edit("edits", [](const Statement& row, FrameRange frames, TrackEdits& edits) {
      const int color = row.integer(3, -1, 0xFFFFFF);
      const auto channel = [&](int shift) { return static_cast<std::uint8_t>(color >> shift); };
      if (color >= 0) edits.color = Rgb{channel(16), channel(8), channel(0)};
      edits.extent = frames;
      edits.group = row.text(4);
    });
    each_edit("marks", [](const Statement& row, FrameRange frames, TrackEdits& edits) {
      edits.mark(frames, row.integer(3) != 0);
    });
  }

  template <class Visit>
  void each_row_if_any(const std::string& table, const Visit& visit) {
    if (database_.number("SELECT count(*) FROM sqlite_master WHERE name = '" + table + "'") > 0)
      each_row(table, visit);
  }

  template <class Visit>
  void each_row(const std::string& table, const Visit& visit) {
    constexpr int kRowsPerReport = 20'000;
    const auto rows = static_cast<double>(database_.number("SELECT max(rowid) FROM " + table));
    Statement row = database_.prepare("SELECT * FROM " + table + " ORDER BY rowid");
    for (std::int64_t count = 1; row.next(); ++count) {
      if (count % kRowsPerReport == 0) progress_.report(static_cast<double>(count) / rows);
      visit(row);
    }
  }

  static int frame(const Statement& row, int column) { return row.integer(column, 0, kEndlessFrames); }

  float real(const Statement& row, int column) const {
    const auto value = static_cast<float>(row.real(column));
    if (!std::isfinite(value)) database_.fail("a position in it is not a number");
    return value;
  }

  Anchor anchor(const Statement& row, int first) const {
    return {frame(row, first), real(row, first + 1), real(row, first + 2)};
  }

  void check_times(Nanoseconds earlier, Nanoseconds later) const {
    constexpr Nanoseconds kFarthest = Nanoseconds{1} << 62;
    if (earlier > later || earlier <= -kFarthest || later >= kFarthest)
      database_.fail("its times run backwards");
  }

  const Database& database_;
  const Progress& progress_;
  Recording& recording_;
};

}  // namespace

void read_recording(const Database& database, const Progress& progress, Recording& recording) {
  if (const std::int64_t format = database.number("PRAGMA user_version"); format > kRecordingFormat) {
    throw Error(fmt::format(
        "{}: it is a recording of format {}, and this PhaseLens reads up to {}. Open it with a newer one.",
        recording.path, format, kRecordingFormat));
  }
  // One transaction, so that a recording that is still being written is seen as of one moment.
  database.execute("BEGIN");
  Reader reader(database, progress, recording);
  reader.read_setup();
  reader.read_points();
  reader.read_runs();
  reader.describe_main_run();
  if (!earlier_file(recording.path).empty() && database.has_table("unfinished"))
    recording.warnings.push_back(describe_earlier_file(recording.path));
}

}  // namespace phaselens
