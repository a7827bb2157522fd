#include "core/formats/recording/recording_writer.h"

#include <fmt/core.h>

#include <utility>

#include "core/base/rest.h"
#include "core/base/text.h"
#include "core/base/thread_pool.h"
#include "core/formats/description_json.h"
#include "core/formats/recording/schema.h"
#include "core/profile/fragment.h"

namespace phaselens {
namespace {

constexpr std::chrono::milliseconds kFlushInterval(200);

}  // namespace

RecordingWriter::RecordingWriter(std::string path, std::string machine)
    : path_(std::move(path)), machine_(std::move(machine)) {}

RecordingWriter::~RecordingWriter() {
  thread_ = {};
  if (is_closed_ || !place_) return;
  if (!place_->has_set_aside()) flush();
  give_up();
}

void RecordingWriter::open() {
  place_.emplace(path_);
  database_.emplace(place_->draft_path(), path_, Database::Use::writing);
  // Nobody will open a draft that was left half written.
  database_->execute(fmt::format(
      "PRAGMA journal_mode = OFF; BEGIN; PRAGMA application_id = {}; PRAGMA user_version = {}; {} COMMIT",
      kRecordingId, kRecordingFormat, kRecordingSchema));
  database_->prepare("INSERT INTO about VALUES (?)").run(machine_);
}

void RecordingWriter::write_now() {
  flush();
  const std::scoped_lock lock(mutex_);
  if (!failure_.empty()) throw Error(failure_);
}

void RecordingWriter::outlast_failure() {
  const std::scoped_lock lock(file_mutex_);
  outlasts_failure_ = true;
}

void RecordingWriter::start(std::function<void(const std::string&)> on_failure) {
  on_failure_ = std::move(on_failure);
  thread_ = std::jthread([this](const std::stop_token& stop) {
    yield_to_waker();
    do {
      flush();
    } while (rest_for(kFlushInterval, stop));
  });
}

void RecordingWriter::close() {
  thread_ = {};
  on_failure_ = {};
  is_closed_ = true;
  write_now();
  const bool is_finished = has_finished_run_ || (fragments_.empty() && has_steps_or_points_);
  if (is_finished) queue([](const Database& database) { database.execute("DROP TABLE unfinished"); });
  write_now();
  database_.reset();
  if (is_finished && place_->has_set_aside()) remove_earlier_file(path_);
  place_.reset();
}

void RecordingWriter::queue(Change change) {
  const std::scoped_lock lock(mutex_);
  if (failure_.empty()) changes_.push_back(std::move(change));
}

void RecordingWriter::flush() {
  const std::scoped_lock file_lock(file_mutex_);
  std::unique_lock lock(mutex_);
  if (!failure_.empty()) return;
  const std::vector<Change> changes = std::exchange(changes_, {});
  lock.unlock();
  try {
    if (!place_) open();
    if (!changes.empty()) commit(changes);
  } catch (const std::exception& failure) {
    give_up();
    lock.lock();
    failure_ = explain(failure);
    lock.unlock();
    if (on_failure_) on_failure_(explain(failure));
  }
}

void RecordingWriter::commit(std::span<const Change> changes) {
  database_->execute("BEGIN");
  for (const Change& change : changes) change(*database_);
  database_->execute("COMMIT");
  if (place_->is_published()) return;
  database_.reset();
  place_->publish();
  database_.emplace(place_->path(), path_, Database::Use::writing);
  database_->execute("PRAGMA synchronous = NORMAL");
}

void RecordingWriter::give_up() {
  database_.reset();
  if (outlasts_failure_) place_.reset();
  if (!place_) return;
  if (place_->has_set_aside()) {
    place_->put_back();
  } else if (std::error_code ignored; place_->is_published() && !has_steps_or_points_) {
    std::filesystem::remove(place_->path(), ignored);
  }
  place_.reset();
}

void RecordingWriter::set_setup(SavedSetup setup) {
  queue([given = std::move(setup)](const Database& database) {
    SavedSetup saved = given;
    saved.remember_files();
    database.execute("DELETE FROM setup; DELETE FROM files; DELETE FROM stages; DELETE FROM settings");
    database.prepare("INSERT INTO setup VALUES (?, ?, ?, ?, ?)")
        .run(saved.input, saved.device, saved.frames.begin, saved.frames.end, saved.repeat);
    for (const SavedFile& file : saved.files)
      database.prepare("INSERT INTO files VALUES (?, ?)").run(file.path, file.fingerprint);
    database.execute("DELETE FROM frame_times; DELETE FROM truth; DELETE FROM length_scale");
    if (const auto& [path, reading] = saved.truth; !path.empty())
      database.prepare("INSERT INTO truth VALUES (?, ?, ?)").run(path, reading.order, reading.units);
    database.prepare("INSERT INTO length_scale VALUES (?, ?, ?)")
        .run(saved.scale.per_x, saved.scale.per_y, saved.scale.unit);
    Statement frame_time = database.prepare("INSERT INTO frame_times VALUES (?)");
    for (const double seconds : saved.frame_seconds) frame_time.run(seconds);
    Statement setting = database.prepare("INSERT INTO settings VALUES (?, ?, ?)");
    for (const SavedStage& stage : saved.stages) {
      database.prepare("INSERT INTO stages VALUES (?, ?)").run(stage.id, stage.is_on);
      for (const auto& [name, value] : stage.values) setting.run(stage.id, name, value);
    }
  });
}

void RecordingWriter::set_points(Points points) {
  queue([this, points = std::move(points)](const Database& database) {
    has_steps_or_points_ = has_steps_or_points_ || !points.empty();
    database.execute("DELETE FROM points; DELETE FROM corrections");
    Statement point = database.prepare("INSERT INTO points VALUES (?, ?, ?, ?, ?)");
    Statement correction = database.prepare("INSERT INTO corrections VALUES (?, ?, ?, ?)");
    for (const auto& [key, query] : points) {
      point.run(key, query.id, query.at.frame, query.at.x, query.at.y);
      for (const auto [frame, x, y] : query.corrections) correction.run(key, frame, x, y);
    }
    database.execute("DELETE FROM samples WHERE point NOT IN (SELECT key FROM points)");
  });
}

void RecordingWriter::set_edits(Edits edits) {
  queue([all = std::move(edits)](const Database& database) {
    database.execute("DELETE FROM edits; DELETE FROM marks");
    Statement edit = database.prepare("INSERT INTO edits VALUES (?, ?, ?, ?, ?)");
    Statement mark = database.prepare("INSERT INTO marks VALUES (?, ?, ?, ?)");
    for (const auto& [key, own] : all) {
      if (own == TrackEdits()) continue;
      const int color = own.color ? own.color->r << 16 | own.color->g << 8 | own.color->b : -1;
      edit.run(key, own.extent.begin, own.extent.end, color, own.group);
      for (const auto& [frames, is_visible] : own.marks) mark.run(key, frames.begin, frames.end, is_visible);
    }
  });
}

void RecordingWriter::add_samples(std::vector<KeyedSample> samples) {
  if (samples.empty()) return;
  queue([samples = std::move(samples)](const Database& database) {
    Statement insert = database.prepare("INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?)");
    for (const auto& [key, frame, sample] : samples)
      insert.run(key, frame, sample.x, sample.y, sample.visible, sample.confidence);
  });
}

void RecordingWriter::begin_run(int id, std::string title, bool is_playback) {
  queue([this, id, title = std::move(title), is_playback](const Database& database) {
    if (!is_playback) fragments_.insert(id);
    database.prepare("INSERT INTO runs (id, title, is_playback) VALUES (?, ?, ?)")
        .run(id, title, is_playback);
  });
}

void RecordingWriter::add_to_run(int id, std::shared_ptr<const Profile> piece) {
  if (piece->steps.empty() && piece->spans.empty() && !piece->description) return;
  queue(
      [this, id, piece = std::move(piece)](const Database& database) { write_piece(database, id, *piece); });
}

void RecordingWriter::write_piece(const Database& database, int id, const Profile& piece) {
  has_steps_or_points_ = has_steps_or_points_ || !piece.steps.empty();
  std::vector<std::string> caveats = piece.caveats;
  mark_fragment(caveats, fragments_.contains(id));
  database
      .prepare(
          "UPDATE runs SET origin = ?, device = ?, device_name = ?, is_gpu = ?, timer_floor = ?, caveats = ? "
          "WHERE id = ?")
      .run(piece.origin, piece.device.id, piece.device.name, piece.device.is_gpu, piece.timer_floor,
           join(caveats, "\n"), id);
  if (const CardClocks& clocks = piece.clocks; clocks.samples > 0) {
    database.prepare("REPLACE INTO card_clocks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")
        .run(id, clocks.samples, clocks.lowest_sm_mhz, clocks.highest_sm_mhz, clocks.sm_limit_mhz,
             clocks.memory_mhz, clocks.power_throttled_samples, clocks.heat_throttled_samples,
             clocks.throttled_samples);
  }
  if (const CoreWaits& waits = piece.core_waits; waits.elapsed > 0) {
    database.prepare("REPLACE INTO core_waits VALUES (?, ?, ?, ?)")
        .run(id, waits.elapsed, waits.running, waits.waiting);
  }
  if (piece.description && std::exchange(last_description_, piece.description) != piece.description)
    database.prepare("REPLACE INTO descriptions VALUES (?, ?)")
        .run(id, description_to_json(*piece.description));
  Statement step_row = database.prepare("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?)");
  for (const Step& step : piece.steps)
    step_row.run(id, step.run, step.number, step.frame, step.warmup, step.start, step.end);

  Statement label_row = database.prepare("INSERT INTO labels VALUES (?, ?)");
  const auto id_of = [&](Label label) {
    const auto [known, is_new] = label_ids_.try_emplace(label, std::ssize(label_ids_));
    if (is_new) label_row.run(known->second, label.text());
    return known->second;
  };
  Statement span_row = database.prepare("INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const Span& span : piece.spans) {
    span_row.run(id, span.step, span.start, span.end, id_of(span.lane), span.lane_kind, span.phase,
                 id_of(span.stage), id_of(span.name), span.action, span.is_pageable, span.bytes,
                 span.correlation);
  }
}

void RecordingWriter::finish_run(int id) {
  queue([this, id](const Database& database) {
    if (fragments_.erase(id) == 0) return;
    has_finished_run_ = true;
    database.prepare("UPDATE runs SET caveats = ltrim(replace(caveats, ?, ''), char(10)) WHERE id = ?")
        .run(kFragmentCaveat, id);
  });
}

void RecordingWriter::drop_run(int id) {
  queue([this, id](const Database& database) {
    fragments_.erase(id);
    database.execute(fmt::format("DELETE FROM runs WHERE id = {}", id));
    for (const char* table : {"steps", "spans", "card_clocks", "core_waits", "descriptions"})
      database.execute(fmt::format("DELETE FROM {} WHERE run = {}", table, id));
  });
}

}  // namespace phaselens
