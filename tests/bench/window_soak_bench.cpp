#include <fmt/core.h>
#include <unistd.h>

#include <QElapsedTimer>
#include <fstream>

#include "core/base/text.h"
#include "core/media/sample_files.h"
#include "tests/bench/bench.h"
#include "tests/bench/offscreen_window.h"
#include "ui/model/opening.h"

namespace phaselens::bench {
namespace {

double resident_bytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

void switch_every_stage_on(ui::Workspace& workspace, const SampleFiles& sample) {
  const char* model = std::getenv("PHASELENS_SOAK_MODEL");
  for (const Operator* kind : workspace.registry().operators()) {
    Settings settings(kind->spec);
    if (kind->spec.id == "depth") settings.set("sparse", sample.sparse_depth).set("truth", sample.true_depth);
    if (kind->spec.id == "model" && model == nullptr) continue;
    if (kind->spec.id == "model") settings.set("model", model);
    workspace.set_stage({settings, true});
  }
}

const Benchmark kSoak("soak: ten minutes of looped playback with every stage on", [] {
  OffscreenWindow offscreen({1366, 768});
  ui::Workspace& workspace = offscreen.workspace;
  SampleOptions options;
  options.scene.size = {320, 180};
  options.scene.frames = 60;
  const SampleFiles sample = write_sample(offscreen.folder / "sample", options);
  ui::open_path(workspace, QString::fromStdString(sample.video));
  process_events_until([&] { return !workspace.tasks().is_busy(); });
  workspace.add_points(grid_anchors({0, 0, 320, 180}, 4, 0));
  switch_every_stage_on(workspace, sample);
  int laps = 0;
  const QObject listener;
  QObject::connect(&workspace.player(), &ui::Player::jumped, &listener, [&] { ++laps; });
  workspace.player().set_playing(true);

  QElapsedTimer clock;
  clock.start();
  for (int minute = 1; minute <= 10; ++minute) {
    process_events_until(
        [&] { return clock.hasExpired(60'000 * minute) || !workspace.player().is_playing(); });
    if (!workspace.player().is_playing()) throw Error("playback stopped");
    print_note(fmt::format("after {} and {}", counted(minute, "minute"), counted(laps, "lap")),
               format_bytes(resident_bytes()));
  }
});

}  // namespace
}  // namespace phaselens::bench
