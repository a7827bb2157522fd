#include "core/ops/track/task/track_drawing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numbers>

namespace phaselens {
namespace {

constexpr int kMostTrailSegments = 12'000;  // in one picture
constexpr Rgb kOutline{16, 18, 22};
constexpr Rgb kSelectedOutline{255, 255, 255};

struct Spot {
  float x;
  float y;
};

float unit(float value) { return std::min(std::max(value, 0.0F), 1.0F); }

float length(float x, float y) { return std::sqrt(x * x + y * y); }

// Of 256.
int share_of(float cover) { return static_cast<int>(cover * 256); }

// A pixel with 16 bits for each channel, so that one multiplication scales them all.
using Wide = std::uint64_t;
constexpr Wide kLowBytes = 0x00FF00FF00FF00FF;

template <class Pixel>
Wide widen(const Pixel& pixel) {
  std::uint32_t bytes = 0;
  std::memcpy(&bytes, &pixel, sizeof pixel);
  return (bytes | Wide{bytes} << 24) & kLowBytes;
}

// `ink` has been scaled by the share that the pixel does not keep.
template <class Pixel>
void blend(Pixel& pixel, int kept, Wide ink) {
  const Wide mixed = (widen(pixel) * kept + ink) >> 8 & kLowBytes;
  const auto bytes = static_cast<std::uint32_t>(mixed | mixed >> 24);
  std::memcpy(static_cast<void*>(&pixel), &bytes, sizeof pixel);
}

template <class Pixel>
Wide ink_of(Rgb color) {
  if constexpr (std::is_same_v<Pixel, Bgra>) {
    return widen(Bgra{color.b, color.g, color.r, 255});
  } else {
    return widen(color);
  }
}

// How much of each pixel a marker covers. A picture's markers have a few shapes, so each is worked out once
// for each quarter of a pixel that its centre falls on.
class Marker {
 public:
  static constexpr int kPlaces = 4;

  struct Dot {
    int x;
    int y;
    int outline;
    int fill;
  };

  Marker(float radius, bool is_hollow, bool is_selected)
      : radius_(radius),
        hole_(is_hollow ? radius * 0.62F : -1),
        outline_width_(radius * (is_selected ? 0.5F : 0.28F)) {}

  // Relative to the pixel that the centre is in.
  std::span<const Dot> dots(int place_x, int place_y) {
    std::vector<Dot>& dots = dots_[place_y * kPlaces + place_x];
    if (!dots.empty()) return dots;
    const int reach = static_cast<int>(radius_ + outline_width_) + 2;
    for (int y = -reach; y <= reach; ++y) {
      for (int x = -reach; x <= reach; ++x) {
        const float distance =
            length(x + 0.5F - 1.0F * place_x / kPlaces, y + 0.5F - 1.0F * place_y / kPlaces);
        const float inside = std::min(radius_ - distance, distance - hole_) + 0.5F;
        const float outline = 0.85F * unit(inside + (distance > hole_ ? outline_width_ : 0.5F));
        const float fill = unit(inside);
        if (outline > 0) dots.push_back({x, y, share_of(outline * (1 - fill)), share_of(fill)});
      }
    }
    return dots;
  }

 private:
  float radius_;
  float hole_;
  float outline_width_;
  std::array<std::vector<Dot>, kPlaces * kPlaces> dots_;
};

// Visits the pixels of a line that is no steeper than a diagonal, with how far inside its edge each is.
template <class Visit>
void cover_flat_line(Spot from, Spot to, float half_width, Size surface, const Visit& visit) {
  if (from.x > to.x) std::swap(from, to);
  const float dx = std::max(to.x - from.x, 1e-3F);
  const float slope = (to.y - from.y) / dx;
  const float secant = length(1, slope);
  const float cosine = 1 / secant;
  const float sine = slope * cosine;
  const float reach = half_width + 0.5F;
  // Past its ends, so that a trail has no gaps at its bends.
  const float overshoot = half_width / 2 + 0.5F;
  const float half_length = dx * secant / 2 + overshoot;
  const Spot middle{(from.x + to.x) / 2, (from.y + to.y) / 2};
  const auto pixel_at = [](float at, int size) {
    return std::clamp(static_cast<int>(2 * at + 1) / 2, 0, size);
  };
  const float half_extent = half_length * cosine + reach * std::abs(sine);
  const int right = pixel_at(middle.x + half_extent, surface.width);
  for (int x = pixel_at(middle.x - half_extent, surface.width); x < right; ++x) {
    const float px = x + 0.5F - middle.x;
    const float centre = middle.y + px * slope;
    const int bottom = pixel_at(centre + reach * secant, surface.height);
    for (int y = pixel_at(centre - reach * secant, surface.height); y < bottom; ++y) {
      const float py = y + 0.5F - middle.y;
      const float across = reach - std::abs(py * cosine - px * sine);
      const float along = half_length - std::abs(px * cosine + py * sine);
      visit(x, y, std::min(across, along));
    }
  }
}

template <class Pixel>
class Pen {
 public:
  Pen(ImageView<Pixel> surface, const TrackStyle& style) : surface_(surface), style_(style) {}

  Spot place(const TrackSample& sample) const {
    return {sample.x * style_.scale_x + style_.offset_x, sample.y * style_.scale_y + style_.offset_y};
  }

  // False for NaN too.
  bool is_near(Spot spot, float margin) const {
    return spot.x > -margin && spot.y > -margin && spot.x < surface_.width + margin &&
           spot.y < surface_.height + margin;
  }

  void line(Spot from, Spot to, float half_width, Rgb color, float opacity) const {
    constexpr float kFarOff = 1e5F;
    if (!is_near(from, kFarOff) || !is_near(to, kFarOff)) return;
    const Wide ink = ink_of<Pixel>(color);
    const ImageView<Pixel> surface = surface_;
    const int most = share_of(opacity);
    const auto paint = [=](int x, int y, float cover) {
      const int share = std::clamp(share_of(cover), 0, 256) * most >> 8;
      blend(surface.at(x, y), 256 - share, ink * share);
    };
    if (std::abs(to.x - from.x) >= std::abs(to.y - from.y)) {
      cover_flat_line(from, to, half_width, surface.size(), paint);
    } else {
      cover_flat_line({from.y, from.x}, {to.y, to.x}, half_width, {surface.height, surface.width},
                      [=](int y, int x, float cover) { paint(x, y, cover); });
    }
  }

  void stamp(Spot centre, Marker& marker, Rgb color, Rgb outline) const {
    static_assert(Marker::kPlaces == 1 << 2);
    const auto across = static_cast<int>(std::lrint(centre.x * Marker::kPlaces));
    const auto down = static_cast<int>(std::lrint(centre.y * Marker::kPlaces));
    const ImageView<Pixel> surface = surface_;
    const Wide ink = ink_of<Pixel>(color);
    const Wide outline_ink = ink_of<Pixel>(outline);
    for (const Marker::Dot& dot : marker.dots(across & 3, down & 3)) {
      const int x = (across >> 2) + dot.x;
      const int y = (down >> 2) + dot.y;
      if (x < 0 || y < 0 || x >= surface.width || y >= surface.height) continue;
      blend(surface.at(x, y), 256 - dot.outline - dot.fill, outline_ink * dot.outline + ink * dot.fill);
    }
  }

 private:
  ImageView<Pixel> surface_;
  const TrackStyle& style_;
};

template <class Pixel>
void draw_trail(const Pen<Pixel>& pen, const DrawnTrack& drawn, int frame, int frames, int most_segments,
                float half_width) {
  frames = std::min(frames, std::max(frame - drawn.track->frames().begin, kUsualTrailFrames));
  const int stride = std::min((frames + most_segments - 1) / most_segments, std::max(3, frames / 8));
  const int segments = std::min(most_segments, frames / stride);
  for (int segment = segments; segment > 0; --segment) {
    const TrackSample* from = drawn.track->at(frame - segment * stride);
    const TrackSample* to = drawn.track->at(frame - (segment - 1) * stride);
    if (from == nullptr || to == nullptr || !from->visible || !to->visible) continue;
    pen.line(pen.place(*from), pen.place(*to), half_width, drawn.color, 1 - (segment - 0.5F) / segments);
  }
}

template <class Pixel>
void draw_cross(const Pen<Pixel>& pen, Spot at, float radius, Rgb color) {
  for (const auto& [ink, half_width] :
       {std::pair(kOutline, radius * 0.34F), std::pair(color, radius * 0.16F)}) {
    pen.line({at.x - radius, at.y - radius}, {at.x + radius, at.y + radius}, half_width, ink, 1);
    pen.line({at.x - radius, at.y + radius}, {at.x + radius, at.y - radius}, half_width, ink, 1);
  }
}

template <class Pixel>
void draw_truth(const Pen<Pixel>& pen, const DrawnTrack& drawn, int frame, const TrackStyle& style,
                float radius) {
  const Spot at = pen.place(*drawn.track->at(frame));
  const TrackSample* point = drawn.partner == nullptr ? nullptr
                             : style.picture ? sample_in_picture(*drawn.partner, frame, *style.picture)
                                             : drawn.partner->at(frame);
  if (point != nullptr) {
    pen.line(at, pen.place(*point), radius * 0.22F, kOutline, 0.6F);
    pen.line(at, pen.place(*point), radius * 0.08F, kSelectedOutline, 1);
  }
  draw_cross(pen, at, radius, drawn.color);
}

template <class Pixel>
void draw_all(ImageView<Pixel> surface, int frame, std::span<const DrawnTrack> tracks,
              const TrackStyle& style) {
  const Pen<Pixel> pen(surface, style);
  std::vector<const DrawnTrack*> shown;
  for (const DrawnTrack& drawn : tracks) {
    const TrackSample* now = drawn.track->at(frame);
    if (now == nullptr || !pen.is_near(pen.place(*now), 20 * style.radius)) continue;
    shown.push_back(&drawn);
    // Each track has memory of its own, and its trail would wait for it.
    for (const int back : {3, 6})
      __builtin_prefetch(now - std::min(back, frame - drawn.track->frames().begin));
  }
  if (shown.empty()) return;
  const float spacing =
      std::sqrt(static_cast<float>(surface.size().area()) / static_cast<float>(shown.size()));
  const float radius = std::clamp(spacing / 6, style.radius / 2.5F, style.radius);

  const int segments = std::max(kMostTrailSegments / static_cast<int>(shown.size()), 1);
  for (const DrawnTrack* drawn : shown) {
    const bool is_favoured = drawn->selected && shown.size() < 1000;
    if (style.trail_frames > 0)
      draw_trail(pen, *drawn, frame, style.trail_frames,
                 std::max(segments, is_favoured ? kUsualTrailFrames : 1), radius / 4);
  }
  std::array markers{Marker(radius, false, false), Marker(radius, false, true), Marker(radius, true, false),
                     Marker(radius, true, true)};
  for (const DrawnTrack* drawn : shown) {
    const TrackSample& now = *drawn->track->at(frame);
    if (style.picture && sample_in_picture(*drawn->track, frame, *style.picture) == nullptr) continue;
    if (style.crosses) {
      if (now.visible) draw_truth(pen, *drawn, frame, style, radius);
      continue;
    }
    pen.stamp(pen.place(now), markers[(now.visible ? 0 : 2) + (drawn->selected ? 1 : 0)], drawn->color,
              drawn->selected ? kSelectedOutline : kOutline);
  }
}

}  // namespace

Rgb point_color(std::string_view id) {
  // Ids that count up step round the hue circle by the golden angle, and so stay far apart.
  std::uint32_t number = 0;
  for (const char letter : id) number = number * 10 + static_cast<std::uint8_t>(letter) - '0';
  const double hue = std::fmod(0.14 + number * (std::numbers::phi - 1), 1.0);
  const auto channel = [&](double offset) {
    const double strength = std::clamp(std::abs(std::fmod(6 * hue + offset, 6.0) - 3) - 1, 0.0, 1.0);
    return static_cast<std::uint8_t>(std::lround(70 + 185 * strength));
  };
  return {channel(0), channel(4), channel(2)};
}

const TrackSample* sample_in_picture(const Track& track, int frame, Size picture) {
  const TrackSample* sample = track.at(frame);
  const bool is_inside = sample != nullptr && sample->x >= 0 && sample->y >= 0 &&
                         sample->x <= picture.width && sample->y <= picture.height;
  return is_inside ? sample : nullptr;
}

void draw_tracks(ImageView<Rgb> surface, int frame, std::span<const DrawnTrack> tracks,
                 const TrackStyle& style) {
  draw_all(surface, frame, tracks, style);
}

void draw_tracks(ImageView<Bgra> surface, int frame, std::span<const DrawnTrack> tracks,
                 const TrackStyle& style) {
  draw_all(surface, frame, tracks, style);
}

std::function<void(ImageView<Rgb>, int)> draw_over_video(std::span<const Query> queries,
                                                         std::span<const Track* const> tracks,
                                                         std::span<const TrackEdits> edits) {
  std::vector<DrawnTrack> drawn(queries.size());
  for (std::size_t i = 0; i < queries.size(); ++i)
    drawn[i] = {tracks[i], i < edits.size() && edits[i].color ? *edits[i].color : point_color(queries[i].id)};
  return [drawn = std::move(drawn)](ImageView<Rgb> picture, int frame) {
    draw_tracks(picture, frame, drawn,
                {.radius = std::max(3.0F, std::min(picture.width, picture.height) / 110.0F),
                 .picture = picture.size()});
  };
}

}  // namespace phaselens
