#include <fmt/core.h>

#include "app/operators.h"
#include "core/media/still_clip.h"
#include "core/ops/track/compute/track_settings.h"
#include "core/run/runner.h"
#include "core/sample/moving_texture.h"
#include "tests/bench/bench.h"
#include "tests/support/networks.h"

namespace phaselens::bench {
namespace {

constexpr Size kPicture{640, 480};
constexpr int kFrames = 60;

struct Click {
  double whole_ms = 0;
  double steps_ms = 0;     // without setup
  double backbone_ms = 0;  // the network's own runs
};

Click click(Runner& runner, const Clip& clip, int points) {
  Setup setup;
  setup.device = "cpu";
  setup.frames = clip.info().all_frames();
  setup.stages = {Settings(track_spec()).set("method", "features")};
  setup.queries = scattered_queries(kPicture, points, 40);
  Recorder recorder;
  const Nanoseconds start = host_now();
  Nanoseconds first_step_end = 0;
  Nanoseconds last_step_end = 0;
  const auto note_step = [&](std::int64_t done, std::int64_t /*total*/) {
    (done == 1 ? first_step_end : last_step_end) = host_now();
  };
  runner.run({.clip = clip, .setup = setup, .recorder = &recorder}, {.on_step = note_step});
  Click result{(host_now() - start) / 1e6, (last_step_end - first_step_end) / 1e6};
  for (const Span& span : recorder.finish().spans) {
    if (span.start >= first_step_end && span.name.text().starts_with("CPU provider"))
      result.backbone_ms += span.duration() / 1e6;
  }
  return result;
}

const Benchmark kFeatures("track features, 60 frames at 640x480", [] {
  if (const std::string reason = test::why_no_pretrained("dinov2-small"); !reason.empty()) {
    fmt::print("  {}\n", reason);
    return;
  }
  const std::vector<Frame> frames = MovingTexture{kPicture}.frames(kFrames);
  const auto clip = std::make_shared<StillClip>(
      ClipInfo{.path = "made", .size = kPicture, .frames = kFrames}, [&](int index) { return frames[index]; },
      std::vector<std::string>(), std::vector<std::string>());
  Runner runner(built_in_operators(), machine_devices());
  const Click first = click(runner, *clip, 64);
  const Click further = click(runner, *clip, 1);
  print_row("64 points, a frame", first.steps_ms / (kFrames - 1), "its backbone",
            first.backbone_ms / (kFrames - 1),
            fmt::format("{:+.1f}%", 100 * (first.steps_ms / first.backbone_ms - 1)), "+10%");
  print_row("a further click", further.whole_ms, "the first", first.whole_ms,
            fmt::format("{:.3f} of it", further.whole_ms / first.whole_ms), "0.1");
});

}  // namespace
}  // namespace phaselens::bench
