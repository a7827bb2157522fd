#include "core/run/overlays.h"

#include <ranges>

namespace phaselens {

TrackColumn read_under_points(Runner& runner, const Clip& clip, Setup setup,
                              std::span<const Track* const> samples, const Progress& progress) {
  setup.queries.clear();
  const FrameRange frames = setup.frames;
  TrackColumn column;
  const auto take = [&](int frame, const std::vector<FrameResult>& results) {
    column.name = results.back().point_column;
    column.by_track.resize(samples.size());
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const TrackSample* sample = samples[i]->at(frame);
      // A hidden point lies behind what is read there.
      if (sample == nullptr || !sample->visible) continue;
      if (const auto value = results.back().readout_at(sample->x, sample->y))
        column.by_track[i][frame] = *value;
    }
    progress.report(static_cast<double>(frame + 1 - frames.begin) / frames.count());
  };
  const std::vector<const Settings*> order = running_order(setup, runner.registry());
  for (const Settings* stage : order | std::views::reverse) {
    RunRequest request{clip, setup.leading_to(stage->spec().id), Purpose::export_file, progress.stop};
    request.setup.frames.end = frames.begin + 1;
    runner.run(request, {.on_results = take});
    if (column.name.empty()) continue;
    request.setup.frames = frames;
    runner.run(request, {.on_results = take});
    return column;
  }
  return {};
}

void render_video(Runner& runner, OverlayVideo& video, const Clip& clip, Setup setup,
                  const std::function<void(ImageView<Rgb>, int)>& on_top, const Progress& progress) {
  const auto paint = [&](ImageView<Rgb> picture, int frame, const std::vector<FrameResult>& results) {
    for (const FrameResult& result : results) draw_result(picture, result);
    if (on_top) on_top(picture, frame);
  };
  render_painted_video(runner, video, clip, std::move(setup), paint, progress);
}

void render_painted_video(Runner& runner, OverlayVideo& video, const Clip& clip, Setup setup,
                          const FramePainter& paint, const Progress& progress) {
  setup.queries.clear();
  const FrameRange frames = setup.frames;
  const auto add = [&](int frame, const std::vector<FrameResult>& results) {
    const auto draw = [&](ImageView<Rgb> picture) { paint(picture, frame, results); };
    video.add(frame, draw, progress.stop);
    progress.report(static_cast<double>(frame + 1 - frames.begin) / frames.count());
  };
  if (running_order(setup, runner.registry()).empty()) {
    for (int frame = frames.begin; frame < frames.end; ++frame)
      runner.in_background(progress.stop, [&] { add(frame, {}); });
  } else {
    runner.run({clip, setup, Purpose::export_file, progress.stop}, {.on_results = add});
  }
  runner.in_background(progress.stop, [&] { video.finish(); });
}

}  // namespace phaselens
