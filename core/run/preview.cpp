#include "core/run/preview.h"

#include <utility>

#include "core/inference/session_cache.h"
#include "core/pipeline/pipeline.h"

namespace phaselens {

void make_results(const Clip& clip, FrameSource& source, Backend& backend, std::span<const Settings> stages,
                  FrameRange frames, const std::stop_token& stop,
                  const std::function<void(int, std::vector<FrameResult>)>& on_frame,
                  DeviceLock* device_lock) {
  static auto* const sessions = new SessionCache;
  Recorder untimed(0, false);
  std::vector<FrameResult> results;
  const auto gather = [&](FrameResult result) {
    const int frame = results.emplace_back(std::move(result)).frame;
    if (results.size() == stages.size()) on_frame(frame, std::exchange(results, {}));
  };
  std::vector<std::unique_ptr<StageTask>> tasks;
  std::vector<Stage*> running;
  for (const Settings& settings : stages) {
    tasks.push_back(
        find_stage_kind(settings.spec().id)
            ->make_task(settings,
                        {clip, frames, untimed, {}, gather, {untimed, 0, stop, nullptr, sessions}}));
    running.push_back(&tasks.back()->stage());
  }
  std::optional<DeviceLock::Guard> guard;
  if (device_lock != nullptr) guard.emplace(*device_lock, DeviceLock::Priority::preview).lock(stop);
  run_pipeline(source, backend, running, {.stop = stop}, untimed, {.prefetch = 0});
}

TrackColumn read_under_tracks(const Clip& clip, Backend& backend, std::span<const Settings> stages,
                              FrameRange frames, std::span<const Track* const> tracks,
                              const Progress& progress) {
  TrackColumn column;
  const auto take = [&](int frame, const std::vector<FrameResult>& results) {
    column.name = results.front().track_column;
    column.by_track.resize(tracks.size());
    for (std::size_t i = 0; i < tracks.size(); ++i) {
      const TrackSample* sample = tracks[i]->at(frame);
      // A hidden point lies behind what is read there.
      if (sample == nullptr || !sample->visible) continue;
      if (const auto value = results.front().readout_at(sample->x, sample->y))
        column.by_track[i][frame] = *value;
    }
    progress.report(static_cast<double>(frame + 1 - frames.begin) / frames.count());
  };
  for (const Settings& stage : stages) {
    const std::unique_ptr<FrameSource> reader = clip.make_reader(0);
    make_results(clip, *reader, backend, {&stage, 1}, {frames.begin, frames.begin + 1}, progress.stop, take);
    if (column.name.empty()) continue;
    make_results(clip, *reader, backend, {&stage, 1}, frames, progress.stop, take);
    return column;
  }
  return {};
}

void render_video(OverlayVideo& video, const Clip& clip, FrameRange frames, const Overlays& overlays,
                  const std::stop_token& stop, const std::function<void(double)>& report_progress) {
  const auto add = [&](int frame, const std::vector<FrameResult>& results) {
    const auto draw = [&](ImageView<Rgb> picture) {
      for (const FrameResult& result : results) draw_result(picture, result);
      if (overlays.on_top) overlays.on_top(picture, frame);
    };
    video.add(frame, draw, stop);
    report_progress(static_cast<double>(frame + 1 - frames.begin) / frames.count());
  };
  if (overlays.stages.empty()) {
    for (int frame = frames.begin; frame < frames.end; ++frame) add(frame, {});
  } else {
    make_results(clip, *clip.make_reader(0), *overlays.backend, overlays.stages, frames, stop, add);
  }
  video.finish();
}

}  // namespace phaselens
