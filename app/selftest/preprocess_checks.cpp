#include "app/selftest/preprocess_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "core/base/memory_source.h"
#include "core/ops/preprocess/compute/preprocess_stage.h"
#include "core/pipeline/pipeline.h"
#include "core/sample/moving_texture.h"
#include "cuda/runtime/device_frames.h"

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
  const double tolerance = settings.text("fusion") == "fused" ? 0.1 : 1.1;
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

// A 16-bit surface, turned a quarter clockwise, as a phone's HDR clip is.
Outcome check_surface(Subject& subject, Size upright) {
  const portable::SurfaceLayout layout{2 * upright.height + 6, 2, 1, 1, 0};
  const std::size_t luma_bytes = Size{layout.pitch, upright.width}.area();
  Recorder recorder;
  TimedDevice device(subject.open_device());
  device.begin_run(recorder);
  std::mt19937 random(1);
  std::array<Buffer, 2> stored;
  std::array<Buffer, 2> on_device;
  for (const int plane : {0, 1}) {
    stored[plane] = device.acquire(MemoryKind::pinned, luma_bytes >> plane);
    on_device[plane] = device.acquire(MemoryKind::device, luma_bytes >> plane);
    std::generate_n(stored[plane].host<std::uint8_t>(), luma_bytes >> plane, random);
    device.upload(on_device[plane], stored[plane], luma_bytes >> plane, "input", "upload surface");
  }
  Frame frame;
  frame.y = {nullptr, upright.width, upright.height, 0};
  frame.u = frame.v = {nullptr, upright.width / 2, upright.height / 2, 0};
  frame.surface = std::make_shared<Surface>(
      Surface{on_device[0].device().handle, on_device[1].device().handle, layout, {}});
  DeviceFrames frames(device, MemoryKind::pinned);
  const Buffer result = device.acquire(MemoryKind::pinned, upright.area() * 3 / 2);
  frames.send(frame, 0, true);
  frames.advance();
  device.download(result, frames.current_buffer(), upright.area() * 3 / 2, "input", "download frame");
  device.synchronize();
  device.end_run();

  const std::uint8_t* got = result.host<std::uint8_t>();
  bool same = true;
  for (int plane = 0; plane < 3; ++plane) {
    const Size size = plane == 0 ? frame.y.size() : frame.u.size();
    const ImageView<const std::uint16_t> samples{stored[plane > 0].host<std::uint16_t>(), 0, 0, layout.pitch};
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x)
        same = *got++ == samples.at(plane == 0 ? y : 2 * y + plane - 1, size.width - 1 - x) >> 8 && same;
    }
  }
  return {same, same ? "identical to the reference" : "differs from the reference"};
}

}  // namespace

void check_preprocessing(Subject& device, bool small, Checklist& checklist) {
  if (device.has_queues())
    checklist.check("unpack surface",
                    [&] { return check_surface(device, small ? Size{6, 10} : Size{270, 482}); });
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
    if (small) continue;
    checklist.print_timings("preprocess " + fusion + ", 1920x1080 to three crops", [&] {
      Recorder recorder(2);
      preprocess(device, wide, std::vector(12, colored_frame({1920, 1080})), recorder, {});
      return recorder.finish();
    });
  }
}

}  // namespace phaselens
