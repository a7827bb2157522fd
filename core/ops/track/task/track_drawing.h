#pragma once

#include <functional>
#include <span>

#include "core/base/track_edits.h"

namespace phaselens {

// A pixel of a 32-bit window surface.
struct Bgra {
  std::uint8_t b = 0;
  std::uint8_t g = 0;
  std::uint8_t r = 0;
  std::uint8_t a = 0;
};

// A bright colour that depends only on the id, so a point keeps it in every view and file.
Rgb point_color(std::string_view id);

inline constexpr int kUsualTrailFrames = 24;

struct DrawnTrack {
  const Track* track = nullptr;
  Rgb color;
  bool selected = false;
  // For a cross, the track that a line joins it to.
  const Track* partner = nullptr;
};

struct TrackStyle {
  // From the picture's coordinates to the surface's.
  float scale_x = 1;
  float scale_y = 1;
  float offset_x = 0;
  float offset_y = 0;
  float radius = 5;
  int trail_frames = kUsualTrailFrames;  // 0 for none
  bool crosses = false;                  // in place of discs, for a layer to compare with
  // If set, a point outside it gets no marker.
  std::optional<Size> picture = {};
};

// Null if the point has no place in the picture on that frame.
const TrackSample* sample_in_picture(const Track& track, int frame, Size picture);

// Draws fading trails and markers, hollow where hidden. The window and rendered videos share it. In a crowd,
// markers shrink and trails get coarser, which keeps both the picture readable and the time bounded.
void draw_tracks(ImageView<Rgb> surface, int frame, std::span<const DrawnTrack> tracks,
                 const TrackStyle& style);
void draw_tracks(ImageView<Bgra> surface, int frame, std::span<const DrawnTrack> tracks,
                 const TrackStyle& style);

// Draws the tracks, which are in the order of `queries` and must outlive it, on full-size frames. Any
// edits give their colours.
std::function<void(ImageView<Rgb>, int)> draw_over_video(std::span<const Query> queries,
                                                         std::span<const Track* const> tracks,
                                                         std::span<const TrackEdits> edits = {});

}  // namespace phaselens
