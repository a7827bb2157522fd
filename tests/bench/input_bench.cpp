#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "app/operators.h"
#include "core/media/clip.h"
#include "core/media/rgb_converter.h"
#include "core/media/sample_files.h"
#include "core/ops/preprocess/compute/preprocess_stage.h"
#include "core/pipeline/pipeline.h"
#include "tests/bench/bench.h"
#include "tests/support/process.h"

namespace phaselens::bench {
namespace {

constexpr int kFrames = 30;

// Resize, crop and normalise as OpenCV does them, into buffers that are reused.
class OpenCvSteps {
 public:
  void run(const cv::Mat& rgb) {
    constexpr std::array kMean{123.675, 116.28, 103.53};
    constexpr std::array kDeviation{58.395, 57.12, 57.375};
    cv::resize(rgb, resized_, {455, 256}, 0, 0, cv::INTER_LINEAR);
    cv::split(resized_, channels_.data());
    for (int i = 0; i < 9; ++i) {
      const int channel = i % 3;
      channels_[channel]({std::array{0, 198, 99}[i / 3], 0, 256, 256})
          .convertTo(tensor_[i], CV_32F, 1 / kDeviation[channel], -kMean[channel] / kDeviation[channel]);
    }
  }

 private:
  cv::Mat resized_;
  std::array<cv::Mat, 3> channels_;
  std::array<cv::Mat, 9> tensor_;
};

cv::Mat packed_planes(const Frame& frame) {
  cv::Mat packed(frame.y.height * 3 / 2, frame.y.width, CV_8U);
  std::uint8_t* out = packed.data;
  for (const Plane& plane : {frame.y, frame.u, frame.v}) {
    for (int y = 0; y < plane.height; ++y) out = std::copy_n(plane.row(y), plane.width, out);
  }
  return packed;
}

void race_after_decode(const Clip& clip, const Settings& settings) {
  const Frame frame = clip.make_reader(1)->read(0, {});
  const cv::Mat planes = packed_planes(frame);
  ThreadPool pool(1);
  Recorder untimed(0, false);
  const auto ours = make_cpu_preprocessor({plan_preprocessing(settings, frame.size())}, pool, untimed);
  RgbConverter converter;
  OpenCvSteps steps;
  cv::Mat rgb;
  cv::setNumThreads(1);
  const auto by_swscale = [&] {
    const ImageView<Rgb> view = converter.to_rgb(frame);
    steps.run(cv::Mat(view.height, view.width, CV_8UC3, view.data, view.stride));
  };
  const auto by_opencv = [&] {
    cv::cvtColor(planes, rgb, cv::COLOR_YUV2RGB_I420);
    steps.run(rgb);
  };
  const auto ms = race({[&] { ours->launch(frame); }, by_swscale, by_opencv}, 201);
  print_row("work after decode", ms[0], "swscale, then OpenCV", ms[1],
            fmt::format("{:.1f}x faster", ms[1] / ms[0]), "3x");
  print_row("work after decode", ms[0], "all OpenCV", ms[2], fmt::format("{:.1f}x faster", ms[2] / ms[0]),
            "3x");
}

void race_whole_pipeline(const Clip& clip, const Settings& settings) {
  const auto backend = machine_devices().open("cpu");
  const auto pipeline = [&] {
    PreprocessStage stage(settings, clip.info().size, {0, kFrames});
    Recorder recorder;
    run_pipeline(*clip.make_reader(1), *backend, std::array<Stage*, 1>{&stage}, {}, recorder,
                 {.threads = 1, .prefetch = 0});
  };
  const auto decode_alone = [&] {
    const auto reader = clip.make_reader(1);
    for (int frame = 0; frame < kFrames; ++frame) reader->read(frame, {});
  };
  const auto ms = race({pipeline, decode_alone}, 21);
  print_row("whole pipeline", ms[0] / kFrames, "decoding alone", ms[1] / kFrames,
            fmt::format("{:.2f}x its time", ms[0] / ms[1]), "1.15x");
}

const Benchmark kPreprocess("preprocess, I3D crops per frame of 1080p H.264, one thread", [] {
  const test::TempFolder folder;
  const auto clip =
      open_clip(write_sample(folder.path(), {.scene = {{1920, 1080}, kFrames}, .with_depth = false}).video);
  const Settings settings = Settings(preprocess_spec(), "i3d").set("clips", "0");
  race_after_decode(*clip, settings);
  race_whole_pipeline(*clip, settings);
});

const Benchmark kLongFile("open, a one-hour 640x360 H.264 file", [] {
  const test::TempFolder folder;
  test::ffmpeg("-f lavfi -i testsrc2=s=640x360:r=30:d=6 -crf 35 -preset veryfast {}", {folder / "unit.mp4"});
  test::ffmpeg("-stream_loop 599 -i {} -c copy {}", {folder / "unit.mp4", folder / "hour.mp4"});
  const Nanoseconds start = host_now();
  double first_ms = 0;
  open_clip(folder / "hour.mp4",
            {.on_first_frame = [&](auto&&...) { first_ms = to_milliseconds(host_now() - start); }});
  const double index_ms = to_milliseconds(host_now() - start);
  print_row("first frame", first_ms, "the whole index", index_ms,
            fmt::format("{:.2f}x its time", first_ms / index_ms), "under 1x");

  const auto peak_megabytes = [&](int loops) {
    test::ffmpeg(fmt::format("-stream_loop {} -i {{}} -c copy {{}}", loops - 1),
                 {folder / "unit.mp4", folder / "part.mp4"});
    return test::peak_bytes(
               {test::built_program("phaselens"), "preprocess", folder / "part.mp4", "--device", "cpu"}) /
           1e6;
  };
  const double shorter = peak_megabytes(5);
  const double longer = peak_megabytes(50);
  print_note(
      "peak memory, preprocessing 30 s and 300 s",
      fmt::format("{:.1f} MB and {:.1f} MB: {:.2f}x (target 1.10x)", shorter, longer, longer / shorter));
});

}  // namespace
}  // namespace phaselens::bench
