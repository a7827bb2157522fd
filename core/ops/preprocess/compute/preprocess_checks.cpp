#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/memory_source.h"
#include "core/base/rgb_frame.h"
#include "core/ops/preprocess/compute/preprocess_stage.h"
#include "core/ops/preprocess/preprocess.h"
#include "core/pipeline/pipeline.h"
#include "core/sample/moving_texture.h"

namespace phaselens {
namespace {

// A 4:2:0 BT.709 frame whose colours all lie inside RGB, so that nothing is clipped.
Frame colored_frame(Size size) {
  const Size half{divide_up(size.width, 2), divide_up(size.height, 2)};
  const auto planes = std::make_shared<std::array<Image<std::uint8_t>, 3>>();
  for (unsigned plane = 0; plane < 3; ++plane) {
    const Frame texture = MovingTexture{.size = plane == 0 ? size : half, .seed = plane}.frame(0);
    Image<std::uint8_t>& image = (*planes)[plane] = Image<std::uint8_t>(texture.size());
    std::transform(texture.y.data, texture.y.data + texture.size().area(), image.view().data,
                   [&](int value) { return 128 + (value - 128) / (plane == 0 ? 3 : 5); });
  }
  Frame frame;
  frame.y = (*planes)[0].view();
  frame.u = (*planes)[1].view();
  frame.v = (*planes)[2].view();
  frame.chroma_shift_x = frame.chroma_shift_y = 1;
  frame.matrix = ColorMatrix::bt709;
  frame.owner = planes;
  return frame;
}

// The plain way, with BT.709's published coefficients: convert the four pixels around, then interpolate.
double reference_value(const Frame& frame, const PreprocessPlan& plan, int channel, int x, int y) {
  const auto converted = [&](int column, int row) {
    column = std::clamp(column, 0, frame.y.width - 1);
    row = std::clamp(row, 0, frame.y.height - 1);
    const double u = frame.u.at(column / 2, row / 2) - 128.0;
    const double v = frame.v.at(column / 2, row / 2) - 128.0;
    return 1.164384 * (frame.y.at(column, row) - 16) +
           std::array{1.792741 * v, -0.213249 * u - 0.532909 * v, 2.112402 * u}[channel];
  };
  const double across = (x + 0.5) * plan.source_width / plan.resized_width - 0.5;
  const double down = (y + 0.5) * plan.source_height / plan.resized_height - 0.5;
  const int left = static_cast<int>(std::floor(across));
  const int top = static_cast<int>(std::floor(down));
  const auto along_row = [&](int row) {
    return std::lerp(converted(left, row), converted(left + 1, row), across - left);
  };
  return std::lerp(along_row(top), along_row(top + 1), down - top);
}

void preprocess(Subject& device, const Settings& settings, std::vector<Frame> frames, Recorder& recorder,
                const PreprocessStage::Sink& sink) {
  MemorySource source(std::move(frames));
  PreprocessStage stage(settings, source.info().size, source.info().all_frames(), sink);
  run_pipeline(source, *device.open_backend(), std::array<Stage*, 1>{&stage}, {}, recorder);
}

// The steps round to 8 bits twice on the way.
Outcome check_against_reference(Subject& device, Size size, const Settings& settings) {
  const double tolerance = settings.is("fusion", "fused") ? 0.1 : 1.1;
  const Frame frame = colored_frame(size);
  const PreprocessPlan plan = plan_preprocessing(settings, size);
  const std::array<float, 3> mean = settings.per_channel("mean");
  const std::array<float, 3> deviation = settings.per_channel("std");
  std::vector<float> tensor;
  Recorder recorder;
  preprocess(device, settings, {frame}, recorder,
             [&](int, std::span<const float> got) { tensor.assign(got.begin(), got.end()); });

  double worst = 0;
  const int area = plan.crop_width * plan.crop_height;
  for (int i = 0; i < plan.crops * 3 * area; ++i) {
    const int crop = i / (3 * area);
    const int channel = plan.channels_last ? i % 3 : i / area % 3;
    const int pixel = (plan.channels_last ? i / 3 : i) % area;
    const double expected =
        reference_value(frame, plan, channel, portable::crop_left(plan, crop) + pixel % plan.crop_width,
                        portable::crop_top(plan, crop) + pixel / plan.crop_width);
    const double error = std::abs(tensor.at(i) * deviation[channel] + mean[channel] - expected);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  return {worst < tolerance, fmt::format("at most {:.3f} grey levels from the reference", worst)};
}

Outcome check_exact_rgb(Subject& device, const std::string& fusion) {
  constexpr int kSide = 19;
  Image<Rgb> picture({kSide, kSide});
  std::vector<float> expected;
  for (int i = 0; i < kSide * kSide; ++i) {
    const auto level = [&](int step) { return static_cast<std::uint8_t>(i * step); };
    const Rgb pixel = picture.view().data[i] = {level(7), level(101), level(211)};
    expected.insert(expected.end(), {1.0F * pixel.r, 1.0F * pixel.g, 1.0F * pixel.b});
  }
  Settings settings(preprocess_spec());
  settings.set("fusion", fusion).set("layout", "nhwc").set("mean", "0").set("std", "1");
  settings.set("size", std::to_string(kSide)).set("crop-size", std::to_string(kSide));
  bool is_exact = false;
  Recorder recorder;
  preprocess(device, settings, {rgb_frame(std::move(picture))}, recorder,
             [&](int, std::span<const float> got) { is_exact = std::ranges::equal(got, expected); });
  return {is_exact, is_exact ? "every level is unchanged" : "levels have changed"};
}

}  // namespace

void check_preprocessing(Subject& device, bool small, Checklist& checklist) {
  for (const std::string fusion : {"fused", "steps"}) {
    Settings wide(preprocess_spec());
    wide.set("fusion", fusion)
        .set("crop", "three")
        .set("size", small ? "9" : "256")
        .set("crop-size", small ? "7" : "224");
    checklist.check("preprocess " + fusion + ", shrinking", [&] {
      return check_against_reference(device, small ? Size{37, 21} : Size{1283, 721}, wide);
    });
    const Settings tall = Settings(wide).set("layout", "nhwc");
    checklist.check("preprocess " + fusion + ", enlarging", [&] {
      return check_against_reference(device, small ? Size{5, 7} : Size{101, 167}, tall);
    });
    checklist.check("preprocess " + fusion + ", exact RGB", [&] { return check_exact_rgb(device, fusion); });
    if (small) continue;
    checklist.print_timings("preprocess " + fusion + ", 1920x1080 to three crops", [&] {
      Recorder recorder(2);
      preprocess(device, wide, std::vector(12, colored_frame({1920, 1080})), recorder, {});
      return recorder.finish();
    });
  }
}

}  // namespace phaselens
