#include "core/ops/preprocess/compute/preprocess_settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"

namespace phaselens {
namespace {

constexpr int kClipLength = 32;
constexpr int kClipInterval = 2;
constexpr double kMostResizedPixels = 1 << 26;

}  // namespace

const StageSpec& preprocess_spec() {
  using enum ParameterType;
  static const StageSpec spec{
      "preprocess",
      "Preprocess",
      {{.name = "size",
        .label = "Short side",
        .type = integer,
        .default_value = "256",
        .help = "What the short side is resized to, or 0 to keep the size",
        .maximum = 8192,
        .unit = "px",
        .zero_means = "unchanged"},
       {.name = "crop",
        .label = "Crop",
        .type = choice,
        .default_value = "centre",
        .help = "three takes both ends of the long side, then its middle",
        .choices = {"none", "centre", "three"}},
       {.name = "crop-size",
        .label = "Crop size",
        .type = integer,
        .default_value = "224",
        .help = "The side of each square crop",
        .minimum = 1,
        .maximum = 8192,
        .unit = "px"},
       {.name = "mean",
        .label = "Mean",
        .type = per_channel,
        .default_value = "123.675, 116.28, 103.53",
        .help = "Subtracted from R, G and B, which run from 0 to 255",
        .minimum = -1e6,
        .maximum = 1e6},
       {.name = "std",
        .label = "Std",
        .type = per_channel,
        .default_value = "58.395, 57.12, 57.375",
        .help = "What R, G and B are then divided by",
        .minimum = 1e-6,
        .maximum = 1e6},
       {.name = "layout",
        .label = "Layout",
        .type = choice,
        .default_value = "nchw",
        .help = "Channels before the rows, or last",
        .choices = {"nchw", "nhwc"}},
       {.name = "clips",
        .label = "Clips",
        .type = integer,
        .default_value = "0",
        .help = "Clips of 32 frames, every 2nd frame, spread over the video; or 0 for every frame on its own",
        .maximum = 10'000,
        .zero_means = "every frame"},
       {.name = "fusion",
        .label = "Fusion",
        .type = choice,
        .default_value = "fused",
        .help = "One pass from the YUV planes, or a timed step each for colour, resize, crop and normalise",
        .choices = {"fused", "steps"}}},
      {{"imagenet", {}}, {"i3d", {{"crop", "three"}, {"crop-size", "256"}, {"clips", "10"}}}}};
  return spec;
}

void place_crops(PreprocessPlan& plan) {
  plan.left = (plan.resized_width - plan.crop_width) / 2;
  plan.top = (plan.resized_height - plan.crop_height) / 2;
  if (plan.crops == 3) {
    plan.resized_width >= plan.resized_height ? std::swap(plan.left, plan.step_x)
                                              : std::swap(plan.top, plan.step_y);
  }
}

PreprocessPlan plan_preprocessing(const Settings& settings, Size picture) {
  const int short_side = std::min(picture.width, picture.height);
  const double scale = settings.integer("size") > 0 ? settings.real("size") / short_side : 1;
  if (static_cast<double>(picture.area()) * scale * scale > kMostResizedPixels) {
    throw Error(fmt::format(
        "A {}x{} picture resized to a short side of {} has over 64 million pixels. Lower the size.",
        picture.width, picture.height, std::lround(short_side * scale)));
  }
  PreprocessPlan plan{};
  plan.source_width = picture.width;
  plan.source_height = picture.height;
  plan.crop_width = plan.resized_width = static_cast<int>(std::lround(picture.width * scale));
  plan.crop_height = plan.resized_height = static_cast<int>(std::lround(picture.height * scale));
  plan.crops = settings.is("crop", "three") ? 3 : 1;
  if (!settings.is("crop", "none")) plan.crop_width = plan.crop_height = settings.integer("crop-size");
  if (plan.crop_width > plan.resized_width || plan.crop_height > plan.resized_height) {
    throw Error(fmt::format(
        "A crop of {} does not fit the resized {}x{} picture. Lower the crop size or raise the size.",
        plan.crop_width, plan.resized_width, plan.resized_height));
  }
  place_crops(plan);

  plan.channels_last = settings.is("layout", "nhwc");
  const std::array<float, 3> mean = settings.per_channel("mean");
  const std::array<float, 3> deviation = settings.per_channel("std");
  plan.gain = {1 / deviation[0], 1 / deviation[1], 1 / deviation[2]};
  plan.bias = {-mean[0] / deviation[0], -mean[1] / deviation[1], -mean[2] / deviation[2]};
  return plan;
}

CropBox crop_box(const PreprocessPlan& plan, int crop) {
  constexpr std::array<Rgb, 3> kColors{{{255, 224, 64}, {96, 208, 255}, {255, 255, 255}}};
  const auto across = [&](int x) {
    return static_cast<int>(std::lround(1.0 * x * plan.source_width / plan.resized_width));
  };
  const auto down = [&](int y) {
    return static_cast<int>(std::lround(1.0 * y * plan.source_height / plan.resized_height));
  };
  const int left = portable::crop_left(plan, crop);
  const int top = portable::crop_top(plan, crop);
  return {across(left), down(top), across(left + plan.crop_width), down(top + plan.crop_height),
          kColors.at(crop)};
}

portable::ColorRule color_rule(const Frame& frame) {
  // The shares of red and blue in luma.
  constexpr std::array<std::pair<float, float>, 3> kShares{
      {{0.299F, 0.114F}, {0.2126F, 0.0722F}, {0.2627F, 0.0593F}}};
  const auto [red, blue] = kShares[static_cast<std::size_t>(frame.matrix)];
  const float chroma_gain = frame.full_range ? 1 : 255.0F / 224;
  const float r_from_v = 2 * (1 - red) * chroma_gain;
  const float b_from_u = 2 * (1 - blue) * chroma_gain;
  const float green = 1 - red - blue;
  return {frame.full_range ? 0.0F : 16.0F,
          frame.full_range ? 1 : 255.0F / 219,
          r_from_v,
          -b_from_u * blue / green,
          -r_from_v * red / green,
          b_from_u};
}

std::vector<std::vector<int>> sample_clips(const Settings& settings, FrameRange frames) {
  return sample_clips(settings.integer("clips"), kClipLength, kClipInterval, frames);
}

std::vector<std::vector<int>> sample_clips(int count, int length, int interval, FrameRange frames) {
  const int last_start = std::max(frames.count() - ((length - 1) * interval + 1), 0);
  std::vector<std::vector<int>> clips(count);
  for (int clip = 0; clip < count; ++clip) {
    // Halves round to even, as in NumPy.
    const int start =
        count == 1 ? last_start / 2 : static_cast<int>(std::nearbyint(clip * (last_start / (count - 1.0))));
    for (int i = 0; i < length; ++i)
      clips[clip].push_back(frames.begin + (start + i * interval) % frames.count());
  }
  return clips;
}

}  // namespace phaselens
