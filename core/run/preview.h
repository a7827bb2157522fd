#pragma once

#include "core/base/progress.h"
#include "core/base/tracks.h"
#include "core/media/overlay_video.h"
#include "core/pipeline/device_lock.h"
#include "core/run/stage_kind.h"

namespace phaselens {

// Runs the stages over the frames, untimed, and hands over each frame's results in the stages' order.
void make_results(const Clip& clip, FrameSource& source, Backend& backend, std::span<const Settings> stages,
                  FrameRange frames, const std::stop_token& stop,
                  const std::function<void(int frame, std::vector<FrameResult>)>& on_frame,
                  DeviceLock* device_lock = nullptr);

// What the first stage with a track column reads under each sample of the tracks. Its name is empty if no
// stage has one.
TrackColumn read_under_tracks(const Clip& clip, Backend& backend, std::span<const Settings> stages,
                              FrameRange frames, std::span<const Track* const> tracks,
                              const Progress& progress);

// What goes into a rendered video.
struct Overlays {
  std::span<const Settings> stages = {};
  Backend* backend = nullptr;  // for the stages
  std::function<void(ImageView<Rgb> picture, int frame)> on_top = {};
};

// Writes and finishes the video. Throws Error or Cancelled.
void render_video(OverlayVideo& video, const Clip& clip, FrameRange frames, const Overlays& overlays,
                  const std::stop_token& stop, const std::function<void(double)>& report_progress);

}  // namespace phaselens
