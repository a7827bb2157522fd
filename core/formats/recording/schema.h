#pragma once

#include "core/formats/recording/recording.h"
#include "core/formats/sqlite.h"

namespace phaselens {

// SQLite's application_id ("PhLn") and user_version.
inline constexpr int kRecordingId = 0x50684C6E;
inline constexpr int kRecordingFormat = 1;

// Times are nanoseconds on the machine's steady clock. Enums are numbered as in core/profile/span.h. A
// recording may lack card_clocks and the tables after it. The empty table `unfinished` is dropped when the
// recording is finished. A colour is 0xRRGGBB, or -1 for the usual one.
inline constexpr const char* kRecordingSchema = R"(
  CREATE TABLE unfinished (unused INTEGER);
  CREATE TABLE about (machine TEXT);
  CREATE TABLE setup (input TEXT, device TEXT, first_frame INTEGER, end_frame INTEGER, repeat INTEGER);
  CREATE TABLE files (path TEXT, fingerprint TEXT);
  CREATE TABLE stages (id TEXT, is_on INTEGER);
  CREATE TABLE settings (stage TEXT, name TEXT, value TEXT);
  CREATE TABLE points (key INTEGER, id TEXT, frame INTEGER, x REAL, y REAL);
  CREATE TABLE corrections (point INTEGER, frame INTEGER, x REAL, y REAL);
  CREATE TABLE samples (point INTEGER, frame INTEGER, x REAL, y REAL, visible INTEGER, confidence REAL);
  CREATE TABLE runs (id INTEGER PRIMARY KEY, title TEXT, is_playback INTEGER, origin INTEGER, device TEXT,
                     device_name TEXT, is_gpu INTEGER, timer_floor INTEGER, caveats TEXT);
  CREATE TABLE steps (run INTEGER, repeat INTEGER, number INTEGER, frame INTEGER, warmup INTEGER, start INTEGER,
                      end INTEGER);
  CREATE TABLE labels (id INTEGER PRIMARY KEY, text TEXT);
  CREATE TABLE spans (run INTEGER, step INTEGER, start INTEGER, end INTEGER, lane INTEGER, lane_kind INTEGER,
                      phase INTEGER, stage INTEGER, name INTEGER, action INTEGER, is_pageable INTEGER, bytes INTEGER,
                      correlation INTEGER);
  CREATE TABLE card_clocks (run INTEGER PRIMARY KEY, samples INTEGER, lowest_sm_mhz INTEGER, highest_sm_mhz INTEGER,
                            sm_limit_mhz INTEGER, memory_mhz INTEGER, power_throttled_samples INTEGER,
                            heat_throttled_samples INTEGER, throttled_samples INTEGER);
  CREATE TABLE core_waits (run INTEGER PRIMARY KEY, elapsed INTEGER, running INTEGER, waiting INTEGER);
  CREATE TABLE descriptions (run INTEGER PRIMARY KEY, json TEXT);
  CREATE TABLE frame_times (seconds REAL);
  CREATE TABLE edits (point INTEGER, first_frame INTEGER, end_frame INTEGER, color INTEGER, point_group TEXT);
  CREATE TABLE marks (point INTEGER, first_frame INTEGER, end_frame INTEGER, visible INTEGER);
  CREATE TABLE truth (path TEXT, point_order INTEGER, point_units INTEGER);
  CREATE TABLE length_scale (per_x REAL, per_y REAL, unit TEXT);
)";

// Throws Error if the format is newer than this program, or the file is damaged.
void read_recording(const Database& database, const Progress& progress, Recording& recording);

}  // namespace phaselens
