#include <fmt/core.h>

#include "core/base/text.h"
#include "core/media/texture_clip.h"
#include "tests/bench/bench.h"
#include "tests/bench/offscreen_window.h"
#include "tests/support/running.h"
#include "ui/model/opening.h"
#include "ui/panels/timeline_view.h"
#include "ui/picture/picture_view.h"

namespace phaselens::bench {
namespace {

constexpr int kFrames = 60;

void print_paint(const std::string& what, const Work& work) {
  const auto ms = race({work, yardstick()}, 25);
  print_row(what, ms[0], "yardstick", ms[1], fmt::format("{:.2f} yardsticks", ms[0] / ms[1]),
            fmt::format("({:.0f} a second)", 1000 / ms[0]));
}

Profile million_spans() {
  constexpr Nanoseconds kStep = 1'000'000;
  const std::array lanes{Lane{"decoder", LaneKind::worker}, driver_lane(), Lane{"copies", LaneKind::device},
                         Lane{"kernels", LaneKind::device}};
  const std::array activities{
      Activity{Phase::decode, "input", "decode"}, Activity{Phase::host, "track", "launch"},
      Activity{Phase::transfer, "input", "upload"}, Activity{Phase::kernel, "track", "track"}};
  Profile profile;
  for (int step = 0; step < 2500; ++step) {
    profile.steps.push_back({0, step, step, false, step * kStep, (step + 1) * kStep});
    for (int i = 0; i < 400; ++i)
      profile.spans.push_back(make_span(lanes[i % 4], activities[i % 4], step, step * kStep + i * 2500,
                                        step * kStep + i * 2500 + 7000));
  }
  return profile;
}

const Benchmark kPaint("window, 5000 points on 1080p in a 1920x1080 window", [] {
  OffscreenWindow offscreen({1920, 1080});
  ui::Workspace& workspace = offscreen.workspace;
  ui::MainWindow& window = offscreen.window;

  const MovingTexture texture{{1920, 1080}};
  workspace.set_stage({test::settings_of("track").set("method", "fast"), true});
  ui::open_path(workspace,
                QString::fromStdString(write_clip(offscreen.folder / "clip.mp4", texture, kFrames)));
  process_events_until([&] { return !workspace.tasks().is_busy(); });
  workspace.points().add(scattered_queries(texture.size, 5000, 4));
  process_events_until([&] { return !workspace.engine().is_running(); });
  // The picture's size decides the cost, so it must not follow the default layout.
  window.resizeDocks({window.findChild<QDockWidget*>("timing-dock")}, {240}, Qt::Vertical);

  ui::Player& player = workspace.player();
  print_paint("scrub: decode, convert, repaint", [&] {
    // Late frames, so that every trail has its full length.
    player.seek(player.playhead() < 30 ? 30 : player.playhead() + 1);
    process_events_until([&] { return player.shown().index == player.playhead(); });
    QApplication::processEvents();
  });
  const auto repaint = [&] {
    window.picture().zoom_by(1);
    window.picture().repaint();
  };
  print_paint("pan: repaint with all points in view", repaint);
  window.picture().zoom_by(4);
  print_paint("pan: repaint zoomed in 4x", repaint);

  ui::Contents million{"a million spans"};
  million.runs.push_back(ui::RunRecord::from({"", false, million_spans()}));
  workspace.adopt(std::move(million));
  window.commands()[ui::Command::timeline_page]->trigger();
  auto* timeline = window.findChild<ui::TimelineView*>();
  process_events_until([&] { return timeline->state().shown.end > 0; });
  print_paint("timeline: repaint a million spans", [&] { timeline->viewport()->repaint(); });
});

const Benchmark kSlowStage("window, a bilateral filter of radius 32 on 1080p", [] {
  OffscreenWindow offscreen({1920, 1080});
  ui::Workspace& workspace = offscreen.workspace;
  ui::open_path(workspace,
                QString::fromStdString(write_clip(offscreen.folder / "clip.mp4", {{1920, 1080}}, 20)));
  process_events_until([&] { return !workspace.tasks().is_busy(); });
  workspace.set_stage({test::settings_of("filter").set("radius", "32"), true});
  ui::Player& player = workspace.player();
  Nanoseconds longest = 0;
  for (int frame = 1; frame < 20; ++frame) {
    const Nanoseconds start = host_now();
    player.seek(frame);
    process_events_until([&] { return player.shown().index == frame; });
    offscreen.window.picture().repaint();
    longest = std::max(longest, host_now() - start);
  }
  print_note("19 steps, while the filter runs",
             "the longest wait is " + format_duration(to_milliseconds(longest)));
});

}  // namespace
}  // namespace phaselens::bench
