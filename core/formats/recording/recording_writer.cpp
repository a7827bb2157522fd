#include "core/formats/recording/recording_writer.h"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "core/base/rest.h"
#include "core/base/text.h"
#include "core/base/thread_pool.h"
#include "core/formats/description_json.h"
#include "core/formats/recording/schema.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kFlushInterval(200);
const std::string kEarlier = ".earlier";
const std::string kJournal = "-journal";

std::string resolved(const std::string& path) {
  std::error_code ignored;
  return fs::is_symlink(path, ignored) ? fs::weakly_canonical(path, ignored).string() : path;
}

}  // namespace

RecordingWriter::RecordingWriter(const std::string& path, std::string machine)
    : path_(resolved(path)), draft_(path) {
  if (std::error_code ignored; fs::is_other(path, ignored)) draft_->fail("it is not an ordinary file");
  database_.emplace(draft_->working_path(), path_, Database::Use::writing);
  // Nobody will open a draft that was left half written.
  database_->execute("PRAGMA journal_mode = OFF");
  queue([machine = std::move(machine)](const Database& database) {
    database.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}", kRecordingId,
                                 kRecordingFormat, kRecordingSchema));
    database.prepare("INSERT INTO about VALUES (?)").run(machine);
  });
}

RecordingWriter::~RecordingWriter() {
  thread_ = {};
  if (is_closed_) return;
  if (!has_earlier_) flush();
  give_up();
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
  flush();
  is_closed_ = true;
  if (!failure_.empty()) throw Error(failure_);
  database_.reset();
  std::error_code ignored;
  if (has_earlier_) fs::remove(path_ + kEarlier, ignored);
  fs::remove(path_ + kEarlier + kJournal, ignored);
}

void RecordingWriter::queue(Change change) {
  const std::scoped_lock lock(mutex_);
  if (failure_.empty()) changes_.push_back(std::move(change));
}

void RecordingWriter::flush() try {
  std::unique_lock lock(mutex_);
  const std::vector<Change> changes = std::exchange(changes_, {});
  lock.unlock();
  if (changes.empty() || !database_) return;
  database_->execute("BEGIN");
  for (const Change& change : changes) change(*database_);
  database_->execute("COMMIT");
  if (draft_) publish();
} catch (const std::exception& failure) {
  give_up();
  {
    const std::scoped_lock lock(mutex_);
    failure_ = explain(failure);
  }
  if (on_failure_) on_failure_(explain(failure));
}

void RecordingWriter::publish() {
  database_.reset();
  std::error_code ignored;
  if (fs::exists(path_, ignored)) {
    fs::remove(path_ + kEarlier, ignored);
    fs::create_hard_link(path_, path_ + kEarlier, ignored);
    if (ignored) fs::rename(path_, path_ + kEarlier);
    has_earlier_ = true;
  }
  // A killed writer's journal belongs to the earlier file, and would ruin this one.
  fs::rename(path_ + kJournal, path_ + kEarlier + kJournal, ignored);
  draft_->commit();
  draft_.reset();
  database_.emplace(path_, path_, Database::Use::writing);
  database_->execute("PRAGMA synchronous = NORMAL");
}

void RecordingWriter::give_up() {
  const bool is_ours = database_ && !draft_;
  database_.reset();
  draft_.reset();
  std::error_code ignored;
  if (std::exchange(has_earlier_, false)) {
    fs::remove(path_ + kJournal, ignored);
    fs::rename(path_ + kEarlier, path_, ignored);
    fs::rename(path_ + kEarlier + kJournal, path_ + kJournal, ignored);
  } else if (is_ours && !has_steps_or_points_) {
    fs::remove(path_, ignored);
  }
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

void RecordingWriter::add_samples(std::vector<KeyedSample> samples) {
  if (samples.empty()) return;
  queue([samples = std::move(samples)](const Database& database) {
    Statement insert = database.prepare("INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?)");
    for (const auto& [key, frame, sample] : samples)
      insert.run(key, frame, sample.x, sample.y, sample.visible, sample.confidence);
  });
}

void RecordingWriter::begin_run(int id, std::string title, bool is_playback) {
  queue([id, title = std::move(title), is_playback](const Database& database) {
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
  database
      .prepare(
          "UPDATE runs SET origin = ?, device = ?, device_name = ?, is_gpu = ?, timer_floor = ?, caveats = ? "
          "WHERE id = ?")
      .run(piece.origin, piece.device.id, piece.device.name, piece.device.is_gpu, piece.timer_floor,
           join(piece.caveats, "\n"), id);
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

void RecordingWriter::drop_run(int id) {
  queue([id](const Database& database) {
    database.execute(fmt::format("DELETE FROM runs WHERE id = {}", id));
    for (const char* table : {"steps", "spans", "card_clocks", "core_waits", "descriptions"})
      database.execute(fmt::format("DELETE FROM {} WHERE run = {}", table, id));
  });
}

}  // namespace phaselens
