#include "tests/fuzz/parsers.h"

#include <array>

#include "app/operators.h"
#include "core/formats/html_report.h"
#include "core/formats/json_output.h"
#include "core/formats/point_files.h"
#include "core/formats/scan_projection.h"
#include "core/formats/text_report.h"
#include "core/formats/traces/own_trace.h"
#include "core/media/depth_scale.h"
#include "core/media/npy_clip.h"
#include "core/media/still_pictures.h"
#include "core/ops/sparse/task/boxes_csv.h"
#include "core/profile/timeline.h"
#include "core/run/saved_setup.h"

namespace phaselens::test {
namespace {

const ClipInfo kClip{"clip", {64, 48}, 10};

// One file is offered to each reader of its kind, and is good if any takes it.
void read_as_any(const std::string& path, std::initializer_list<void (*)(const std::string&)> readers) {
  std::size_t refusals = 0;
  for (const auto read : readers) {
    try {
      read(path);
    } catch (const Error&) {
      if (++refusals == readers.size()) throw;
    }
  }
}

void read_depth(const std::string& path) {
  const DepthStack stack(path);
  const DepthMap map = stack.read(stack.count() - 1, 0);
  doubt_scale(path, map, false);
  guess_scale(path, map);
}

void read_points(const std::string& path) {
  read_as_any(path, {[](const std::string& file) { read_queries(file, kClip, kClip.all_frames()); },
                     [](const std::string& file) { read_tracks(file, kClip); }});
}

void read_pages(const std::string& path) {
  holds_deep_grey(path);
  if (const auto clip = open_tiff_or_heic(path, {})) clip->make_reader(1)->read(clip->info().frames - 1, {});
}

void read_points_in_space(const std::string& path) { view_scan(path, {}); }

void read_table(const std::string& path) {
  read_as_any(path, {read_points, [](const std::string& file) { read_boxes_csv(file, kClip); }});
}

void read_array(const std::string& path) {
  read_as_any(path, {read_depth, read_points, [](const std::string& file) {
                       const auto clip = open_npy_clip(file);
                       clip->make_reader(1)->read(clip->info().frames - 1, {});
                     }});
}

void read_camera(const std::string& path) { read_calibration(path, 2).intrinsics_at(kClip.size); }

void read_measurements(const std::string& path) {
  const Recording recording = open_recording(path);
  if (!recording.setup.input.empty()) restore(recording, built_in_operators());
  for (const SavedRun& run : recording.runs) {
    const Summary summary = Analysis(run.profile).summary();
    text_report(summary);
    summary_json(summary);
    html_report(run.profile, recording);
    const Timeline timeline(std::make_shared<Profile>(run.profile));
    OutputFile nowhere("/dev/null");
    write_chrome_trace(nowhere, run.profile);
  }
}

constexpr std::array kParsers{Parser{"csv", read_table},
                              Parser{"npy", read_array},
                              Parser{"depth", read_depth},
                              Parser{"calibration", read_camera},
                              Parser{"trace", read_measurements},
                              Parser{"recording", read_measurements},
                              Parser{"scan", read_points_in_space},
                              Parser{"tiff", read_pages}};

}  // namespace

std::span<const Parser> parsers() { return kParsers; }

}  // namespace phaselens::test
