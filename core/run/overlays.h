#pragma once

#include "core/base/progress.h"
#include "core/media/overlay_video.h"
#include "core/run/runner.h"

// Exports that need the stages' results of every frame. Failures throw Error or Cancelled.

namespace phaselens {

// What the last stage that offers a column reads under each visible sample. Its name is empty if none does.
TrackColumn read_under_points(Runner& runner, const Clip& clip, Setup setup,
                              std::span<const Track* const> samples, const Progress& progress);

using FramePainter =
    std::function<void(ImageView<Rgb> picture, int frame, const std::vector<FrameResult>& results)>;

// Writes and finishes the video, with all that is drawn left to `paint`.
void render_painted_video(Runner& runner, OverlayVideo& video, const Clip& clip, Setup setup,
                          const FramePainter& paint, const Progress& progress);

// The same, with the stages' results and then whatever `on_top` draws.
void render_video(Runner& runner, OverlayVideo& video, const Clip& clip, Setup setup,
                  const std::function<void(ImageView<Rgb> picture, int frame)>& on_top,
                  const Progress& progress);

}  // namespace phaselens
