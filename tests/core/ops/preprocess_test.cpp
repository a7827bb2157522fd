#include <opencv2/imgproc.hpp>
#include <set>

#include "app/operators.h"
#include "core/base/memory_source.h"
#include "core/base/simd.h"
#include "core/formats/npy.h"
#include "core/ops/preprocess/compute/preprocess_stage.h"
#include "core/pipeline/pipeline.h"
#include "core/sample/moving_texture.h"
#include "tests/support/devices.h"
#include "tests/support/expect_error.h"
#include "tests/support/pictures.h"
#include "tests/support/process.h"

namespace phaselens {
namespace {

constexpr std::array kMean{123.675, 116.28, 103.53};
constexpr std::array kDeviation{58.395, 57.12, 57.375};

// MMAction2's resize and three crops, by OpenCV.
std::array<cv::Mat, 3> opencv_crops(const Image<Rgb>& picture) {
  const auto [width, height] = picture.size();
  const double scale = 256.0 / std::min(width, height);
  cv::Mat resized;
  cv::resize(cv::Mat(height, width, CV_8UC3, const_cast<Rgb*>(picture.pixels().data())), resized,
             {cvFloor(width * scale + 0.5), cvFloor(height * scale + 0.5)}, 0, 0, cv::INTER_LINEAR);
  const cv::Point step((resized.cols - 256) / 2, (resized.rows - 256) / 2);
  return {resized({0, 0, 256, 256}), resized({2 * step, cv::Size(256, 256)}),
          resized({step, cv::Size(256, 256)})};
}

// In grey levels, between one channel of a crop and its place in an I3D tensor.
double plane_error(const NpyFile& tensor, int item, int channel, int time, const cv::Mat& crop) {
  std::vector<float> plane(256 * 256);
  tensor.read(((item * 3 + channel) * 32 + time) * plane.size(), plane);
  cv::Mat expected;
  cv::extractChannel(crop, expected, channel);
  expected.convertTo(expected, CV_32F);
  const cv::Mat got = cv::Mat(256, 256, CV_32F, plane.data()) * kDeviation[channel] + kMean[channel];
  return cv::norm(got, expected, cv::NORM_L1) / static_cast<double>(plane.size());
}

class I3dPreset : public test::OnEachDevice {
 protected:
  // The mean difference from decoding, resizing, cropping and normalising one after the other.
  double error_on(const std::string& video, Size size, int frames, const char* fusion,
                  bool is_accurate = false) const {
    const test::Finished done = test::run_phaselens(
        {"preprocess", video, "--clips", "2", "--preset", "i3d", "--fusion", fusion, "--frames",
         "0:" + std::to_string(frames), "--device", GetParam(), "--out", folder_ / "out.npy"});
    EXPECT_EQ(done.status, 0) << done.err;
    const NpyFile tensor(folder_ / "out.npy");
    EXPECT_EQ(tensor.shape(), (Shape{6, 3, 32, 256, 256}));
    const std::vector<Image<Rgb>> pictures = test::as_ffmpeg_shows(video, size, frames, is_accurate);
    double sum = 0;
    for (int clip = 0; clip < 2; ++clip) {
      for (int time = 0; time < 32; ++time) {
        const auto crops = opencv_crops(pictures.at((clip * std::max(frames - 63, 0) + 2 * time) % frames));
        for (int i = 0; i < 9; ++i) sum += plane_error(tensor, i / 3 * 2 + clip, i % 3, time, crops[i / 3]);
      }
    }
    return sum / (2 * 32 * 9);
  }

  const test::TempFolder folder_;
};
RUN_ON_EACH_DEVICE(I3dPreset);

TEST_P(I3dPreset, MatchesOpenCvFusedAndStepByStep) {
  test::ffmpeg("-f lavfi -i testsrc=s=300x410:r=25:d=2.8,hue=h=200*t:s=0.6 -pix_fmt yuv420p {}",
               {folder_ / "tall.mp4"});
  EXPECT_LT(error_on(folder_ / "tall.mp4", {300, 410}, 70, "fused"), 1.5);
  EXPECT_LT(error_on(folder_ / "tall.mp4", {300, 410}, 9, "steps"), 1.5);
  // Shrunk too far for shuffles.
  test::ffmpeg("-f lavfi -i testsrc=s=1700x1400,hue=s=0.6 -frames:v 1 -pix_fmt yuv420p {}",
               {folder_ / "large.mp4"});
  EXPECT_LT(error_on(folder_ / "large.mp4", {1700, 1400}, 1, "fused"), 1.5);
}

TEST_P(I3dPreset, MatchesOpenCvOnRealClips) {
  SKIP_WITHOUT_REAL_DATA();
  for (const auto& [name, size, frames] : {std::tuple{"fixed_camera_cars_768x432.mp4", Size{768, 432}, 80},
                                           {"bt709_full_range_pattern.mp4", {1280, 720}, 5},
                                           {"phone_rot90_h264.mov", {320, 568}, 3},
                                           {"iphone_1080p_hevc10_hlg_rot90_editlist.mp4", {1080, 1920}, 2},
                                           {"photo_coffee.png", {600, 400}, 1}}) {
    // From 10 bits, the bias of FFmpeg's usual conversion is alone past the limit.
    const double error = error_on(test::real_data("media/") + name, size, frames, "fused",
                                  std::string_view(name).find("hevc10") != std::string_view::npos);
    std::printf("%s: %.2f grey levels\n", name, error);
    EXPECT_LT(error, 1.5) << name;
  }
}

TEST(Preprocess, ClipsAreSpreadAsInMmaction) {
  Settings settings(preprocess_spec(), "i3d");
  const auto starts = [&](int frames) {
    std::vector<int> first;
    for (const std::vector<int>& clip : sample_clips(settings, {0, frames})) first.push_back(clip.front());
    return first;
  };
  EXPECT_EQ(starts(300), (std::vector{0, 26, 53, 79, 105, 132, 158, 184, 211, 237}));
  EXPECT_EQ(sample_clips(settings, {10, 15})[9][3], 11);
  settings.set("clips", "3");
  EXPECT_EQ(starts(68), (std::vector{0, 2, 5}));
  settings.set("clips", "1");
  EXPECT_EQ(starts(70), (std::vector{3}));
}

TEST(Preprocess, EachSampledFrameIsVisitedOnceAndEachStepHasItsSpan) {
  MemorySource source(std::vector(200, MovingTexture{{40, 30}}.frame(0)));
  Settings settings(preprocess_spec(), "i3d");
  PreprocessStage stage(settings.set("clips", "4").set("fusion", "steps"), {40, 30}, {0, 200});
  Recorder recorder;
  run_pipeline(source, *machine_devices().open("cpu"), std::array<Stage*, 1>{&stage}, {}, recorder);
  std::set<int> sampled;
  for (const std::vector<int>& clip : sample_clips(settings, {0, 200}))
    sampled.insert(clip.begin(), clip.end());
  const Profile profile = recorder.finish();
  EXPECT_TRUE(std::ranges::equal(profile.steps, sampled, {}, &Step::frame));
  for (const char* name : {"decode", "convert_color", "resize", "crop", "normalise"}) {
    EXPECT_EQ(std::ranges::count(profile.spans, Label(name), &Span::name), std::ssize(sampled)) << name;
  }
}

TEST(Preprocess, EveryVectorWidthAgrees) {
  const Frame frame = MovingTexture{{131, 77}}.frame(0);
  ThreadPool pool(2);
  Recorder recorder;
  for (const bool is_fused : {true, false}) {
    const auto preprocessor = make_cpu_preprocessor(
        {plan_preprocessing(Settings(preprocess_spec()), frame.size()), is_fused}, pool, recorder);
    preprocessor->launch(frame);
    const std::vector<float> widest(preprocessor->tensor().begin(), preprocessor->tensor().end());
    for (const SimdLevel level : {SimdLevel::baseline, SimdLevel::sse4, SimdLevel::avx2, SimdLevel::avx512}) {
      limit_simd_level(level);
      preprocessor->launch(frame);
      EXPECT_TRUE(std::ranges::equal(preprocessor->tensor(), widest,
                                     [](float a, float b) { return std::abs(a - b) < 0.02F; }));
    }
  }
}

TEST(Preprocess, FramesWithoutClipsAreItemsInTheLayoutAsked) {
  const test::TempFolder folder;
  test::ffmpeg("-f lavfi -i color=0x336699:s=8x6:r=3:d=1,format=rgb24 -c:v ffv1 {}", {folder / "flat.mkv"});
  ASSERT_EQ(
      test::run_phaselens({"preprocess", folder / "flat.mkv", "--size", "0", "--crop", "none", "--layout",
                           "nhwc", "--mean", "1,2,3", "--std", "10", "--out", folder / "out.npy"})
          .status,
      0);
  const test::Finished loaded = test::run(
      {"/usr/bin/python3", "-c",
       "import numpy as np, sys; a = np.load(sys.argv[1]); print(a.shape, a.dtype, a[2, 5, 7].round())",
       folder / "out.npy"});
  EXPECT_EQ(loaded.out, "(3, 6, 8, 3) float32 [ 5. 10. 15.]\n") << loaded.err;
}

TEST(Preprocess, SettingsThatCannotWorkAreRefused) {
  Settings settings(preprocess_spec());
  EXPECT_TRUE(test::fails_with([&] { settings.set("std", "1,0,1"); }, {"std", "three"}));
  EXPECT_TRUE(test::fails_with([&] { plan_preprocessing(settings.set("size", "100"), {640, 480}); },
                               {"224", "133x100"}));
  EXPECT_TRUE(
      test::fails_with([&] { plan_preprocessing(settings.set("size", "8000"), {16000, 2}); }, {"million"}));
}

TEST(Nvdec, SaysWhyItIsUnavailable) {
  const test::TempFolder folder;
  test::ffmpeg("-f lavfi -i testsrc2=s=64x64:d=0.2 {}", {folder / "a.mp4"});
  const test::Finished done =
      test::run_phaselens({"decode", folder / "a.mp4", "--decoder", "nvdec", "--device", "opencl"});
  EXPECT_EQ(done.status, 1);
  EXPECT_TRUE(test::mentions(done.err, {"NVDEC", "opencl:0", "cuda device"}));
}

class NvdecOnACard : public test::OnEachDevice {};
RUN_ON_DEVICES(NvdecOnACard, "cuda");

TEST_P(NvdecOnACard, GivesTheTensorOfTheCpuDecoder) {
  if (is_standin()) GTEST_SKIP() << "the stand-in has no NVDEC";
  const test::TempFolder folder;
  test::ffmpeg("-f lavfi -i testsrc2=s=640x360:d=1 -g 9 {}", {folder / "a.mp4"});
  for (const std::string decoder : {"cpu", "nvdec"}) {
    const test::Finished done =
        test::run_phaselens({"preprocess", folder / "a.mp4", "--frames", "11:20", "--device", "cuda",
                             "--decoder", decoder, "--out", folder / decoder});
    if (!test::needs_cuda() && done.err.find("NVDEC cannot be used") != std::string::npos)
      GTEST_SKIP() << done.err;
    ASSERT_EQ(done.status, 0) << done.err;
  }
  EXPECT_TRUE(test::read_file(folder / "cpu") == test::read_file(folder / "nvdec"));
}

}  // namespace
}  // namespace phaselens
