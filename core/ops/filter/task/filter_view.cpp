#include "core/ops/filter/task/filter_view.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/media/resize.h"
#include "core/ops/filter/compute/raster_rows.h"

namespace phaselens {
namespace {

constexpr int kLabelOpacity = 150;
constexpr int kInsetSide = 192;
constexpr int kMostInsets = 6;

std::span<const float> channel_of(const Raster& floats, int channel) {
  return {floats.floats + channel * floats.size().area(), floats.size().area()};
}

template <class Pixel, class Make>
Image<Pixel> image_of(Size size, const Make& pixel_at) {
  Image<Pixel> image(size);
  Pixel* pixels = image.view().data;
  for (std::size_t i = 0; i < size.area(); ++i) pixels[i] = pixel_at(i);
  return image;
}

// The nearest of 1, 2, 4, 6 and 8 times a power of ten that is as far from 0, give or take rounding.
float round_outwards(float value) {
  if (value == 0) return 0;
  const float decade = std::pow(10.0F, std::floor(std::log10(std::abs(value))));
  const float leading = std::abs(value) / decade * 0.999F;
  return std::copysign((leading <= 1 ? 1 : 2 * std::ceil(leading / 2)) * decade, value);
}

// What all but one value in 200 stay under, so that a few outliers do not darken the rest.
float usual_highest(const std::vector<float>& values) {
  std::vector<float> sample;
  for (std::size_t i = 0; i < values.size(); i += 7) sample.push_back(values[i]);
  const auto at = sample.end() - 1 - std::ssize(sample) / 200;
  std::ranges::nth_element(sample, at);
  return *at;
}

// The largest channel of each pixel. A single channel is a probability, and is split at one half.
Image<float> labels_of(const Raster& result) {
  const std::size_t area = result.size().area();
  const int channels = result.layout.channels;
  return image_of<float>(result.size(), [&](std::size_t pixel) {
    const float* values = result.floats + pixel;
    int best = channels == 1 && *values > 0.5F;
    for (int channel = 1; channel < channels; ++channel)
      best = values[channel * area] > values[best * area] ? channel : best;
    return static_cast<float>(best);
  });
}

void show_labels(const Raster& result, FrameResult& shown) {
  shown.readout = labels_of(result);
  shown.readout_unit = "label";
  shown.overlay = image_of<Rgba>(result.size(), [&](std::size_t i) {
    return with_alpha(label_color(static_cast<int>(shown.readout.pixels()[i])), kLabelOpacity);
  });
}

// Small heat maps of the first channels on one scale, each framed in its label's colour.
void show_insets(const Raster& result, FrameResult& shown) {
  const int width = result.layout.width;
  const int height = result.layout.height;
  const int count = std::min(result.layout.channels, kMostInsets);
  const std::pair range = finite_range({result.floats, count * result.size().area()});
  const int step = divide_up(std::max(width, height), kInsetSide);
  const Size size{divide_up(width, step), divide_up(height, step)};
  shown.insets_title = count == 1 ? "Channel 0" : fmt::format("Channels 0 to {}", count - 1);
  Image<float> small(size);
  for (int channel = 0; channel < count; ++channel) {
    resize_image(packed_view(channel_of(result, channel).data(), result.size()), small.view(),
                 Interpolation::area);
    const auto heat = [&](std::size_t i) {
      return map_color(ColorMap::heat, (small.pixels()[i] - range.first) / (range.second - range.first));
    };
    shown.insets.push_back({image_of<Rgb>(size, heat), label_color(channel)});
  }
}

}  // namespace

FilterView::FilterView(const Settings& settings)
    : view_(settings.choice<FilterViewKind>("view")),
      channel_(view_ == FilterViewKind::channel ? settings.integer("channel") : 0),
      has_values_(!settings.text("values").empty()),
      is_normalised_(filter_job(settings).is_normalised) {}

FilterView::Range FilterView::widen(Range range) {
  return range_ = {std::min(range_.lowest, range.lowest), std::max(range_.highest, range.highest)};
}

// Plain sums are scaled until the largest is white.
void FilterView::show_picture(const Raster& result, FrameResult& shown) {
  const float gain = is_normalised_ ? 1 : 255 / widen({0, finite_range(shown.output).second}).highest;
  const std::size_t next_channel = result.layout.channels == 3 ? result.size().area() : 0;
  shown.overlay = image_of<Rgba>(result.size(), [&](std::size_t i) {
    const auto level = [&](int channel) {
      return portable::nearest_level(gain * result.floats[channel * next_channel + i]);
    };
    return Rgba{level(0), level(1), level(2), 255};
  });
  shown.is_after_picture = true;
}

// Of the readout.
void FilterView::show_heat(Range range, std::string title, FrameResult& shown) {
  range = widen({round_outwards(range.lowest), round_outwards(range.highest)});
  const float lowest = range.lowest;
  const float width = range.highest > lowest ? range.highest - lowest : 1;
  shown.overlay = image_of<Rgba>(shown.readout.size(), [&](std::size_t i) {
    return with_alpha(map_color(ColorMap::heat, (shown.readout.pixels()[i] - lowest) / width), 255);
  });
  shown.color_bar = {std::move(title), ColorMap::heat, {}};
  for (const float along : {0.0F, 0.5F, 1.0F})
    shown.color_bar->ticks.push_back(fmt::format("{:g}", lowest + along * width));
}

void FilterView::show_difference(const Raster& before, const Raster& result, FrameResult& shown) {
  const std::vector<float> original = to_floats(before);
  shown.readout = image_of<float>(result.size(), [&](std::size_t pixel) {
    float largest = 0;
    for (std::size_t i = pixel; i < original.size(); i += result.size().area())
      largest = std::max(largest, std::abs(result.floats[i] - original[i]));
    return largest;
  });
  shown.readout_unit = has_values_ ? "" : "levels";
  show_heat({0, usual_highest(shown.readout.pixels())}, has_values_ ? "Largest change" : "Change, levels",
            shown);
}

void FilterView::show_channel(const Raster& result, FrameResult& shown) {
  if (channel_ >= result.layout.channels) {
    throw Error(
        fmt::format("There is no channel {} to show: the result has {}, counted from 0. Choose a lower one.",
                    channel_, counted(result.layout.channels, "channel")));
  }
  const std::span<const float> values = channel_of(result, channel_);
  shown.readout = image_of<float>(result.size(), [&](std::size_t i) { return values[i]; });
  const auto [lowest, highest] = finite_range(values);
  show_heat({lowest, highest}, fmt::format("Channel {}", channel_), shown);
}

FrameResult FilterView::show(int frame, const FilterInput& input, const Raster& result) {
  FrameResult shown{frame, to_floats(result)};
  if (view_ == FilterViewKind::difference) {
    show_difference(input.filtered(), result, shown);
  } else if (view_ == FilterViewKind::result && !has_values_) {
    show_picture(result, shown);
  } else if (view_ == FilterViewKind::labels ||
             (view_ == FilterViewKind::result && result.layout.channels > 1)) {
    show_labels(result, shown);
  } else {
    show_channel(result, shown);
  }
  if (has_values_ && result.layout.channels > 1) show_insets(result, shown);
  return shown;
}

}  // namespace phaselens
