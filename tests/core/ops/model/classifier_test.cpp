#include <cmath>

#include "core/formats/output_file.h"
#include "core/inference/pretrained.h"
#include "tests/support/model_fixture.h"
#include "tests/support/pictures.h"

namespace phaselens::test {
namespace {

class ClassifierAdapter : public WithNetworks {
 protected:
  std::string orange() {
    return picture({96, 64}, [](int, int) { return Rgb{200, 100, 50}; });
  }
};

constexpr const char* kUnscaled = R"({"mean": 0, "std": 1})";

TEST_F(ClassifierAdapter, GetsRgbWithImageNetsNormalisationOnEachDevice) {
  const std::string net = model(kChannelMeans, R"({"labels": ["red", "green", "blue"]})");
  for (const char* device : {"cpu", "opencl"}) {
    const Finished done = succeed({"model", net, orange(), "--out", out_}, device);
    const Array scores(out_);
    ASSERT_EQ(scores.shape, (Shape{1, 3}));
    EXPECT_NEAR(scores.values[0], (200 - 123.675) / 58.395, 0.03);
    EXPECT_NEAR(scores.values[1], (100 - 116.28) / 57.12, 0.03);
    EXPECT_NEAR(scores.values[2], (50 - 103.53) / 57.375, 0.03);
    EXPECT_TRUE(mentions(done.out, {"Top five  76.", "%  red\n", "224x224", "CPU provider"}));
  }
}

TEST_F(ClassifierAdapter, SeesTheCentreUprightOrThreeCrops) {
  // The top right corner's red and green, in a picture where those are x and y.
  const std::string net = model(R"(corner (float[1, 3, 32, 32] image) => (float[1, 3] scores)
      <int64[2] from = {0, 31}, int64[2] to = {1, 32}, int64[2] axes = {2, 3}> {
    pixel = Slice (image, from, to, axes)
    scores = Flatten (pixel)
  })",
                                kUnscaled);
  const std::string ramps = picture({200, 128}, [](int x, int y) {
    return Rgb{static_cast<std::uint8_t>(x), static_cast<std::uint8_t>(y), 60};
  });
  // Halved to 100x64, the crop's corner pixel is (65, 16), which lies between source pixels.
  succeed({"model", net, ramps, "--size", "64", "--out", out_});
  EXPECT_NEAR(Array(out_).values[0], 130.5, 1.5);
  EXPECT_NEAR(Array(out_).values[1], 32.5, 1.5);

  succeed({"model", net, ramps, "--size", "64", "--crop", "three", "--out", out_});
  const Array three(out_);
  ASSERT_EQ(three.shape, (Shape{3, 3}));
  EXPECT_NEAR(three.values[0], 62.5, 1.5);
  EXPECT_NEAR(three.values[3], 198.5, 1.5);
  EXPECT_NEAR(three.values[6], 130.5, 1.5);
}

TEST_F(ClassifierAdapter, FeedsBytesWithChannelsLastAndAFixedBatch) {
  const std::string net = model(R"(bytes (uint8[2, 16, 16, 3] image) => (float16[2, 3] scores) {
    levels = Cast <to = 1> (image)
    means = ReduceMean <axes = [1, 2], keepdims = 0> (levels)
    scores = Cast <to = 10> (means)
  })");
  succeed({"model", net, orange(), "--out", out_});
  const Array scores(out_);
  ASSERT_EQ(scores.shape, (Shape{1, 3}));
  EXPECT_NEAR(scores.values[0], 200, 1.5);
  EXPECT_NEAR(scores.values[2], 50, 1.5);
}

TEST_F(ClassifierAdapter, WritesEachFramesTopClassesOnceAndTakesPicturesOfAnySize) {
  make_folder(folder_ / "pictures");
  picture({40, 30}, [](int, int) { return Rgb{0, 0, 255}; }, "pictures/1.png");
  picture({30, 50}, [](int, int) { return Rgb{0, 255, 0}; }, "pictures/2.png");
  const std::string labels = folder_.write("labels.txt", "red\r\ngreen, mostly\r\nblue\r\n\r\n");
  succeed({"model", model(kChannelMeans), folder_ / "pictures", "--labels", labels, "--repeat", "2", "--out",
           folder_ / "top.csv"});
  const std::string table = read_file(folder_ / "top.csv");
  EXPECT_TRUE(mentions(
      table, {"frame,rank,class,label,probability\n0,1,2,blue,0.9", "\n1,1,1,\"green, mostly\",0.9"}));
  EXPECT_EQ(std::ranges::count(table, '\n'), 7);
}

TEST_F(ClassifierAdapter, WritesItsRankingIntoARenderedVideo) {
  const std::string input = greys({320, 240}, {120, 120});
  succeed({"model", model(kChannelMeans), input, "--render", folder_ / "out.mp4"});
  const Image<Rgb> shown = as_ffmpeg_shows(folder_ / "out.mp4", {320, 240}, 1).at(0);
  int letters = 0;
  int strip = 0;
  for (int pixel = 0; pixel < 80 * 9; ++pixel) {
    const int level = shown.view().at(pixel % 80, pixel / 80).g;
    letters += level > 200 ? 1 : 0;
    strip += level < 60 ? 1 : 0;
  }
  EXPECT_GT(letters, 60);
  EXPECT_GT(strip, 300);
  EXPECT_NEAR(shown.view().at(160, 120).g, 120, 4);
}

// Each frame's grey is ten times its number, and the score of class t is the clip's grey at time t.
TEST_F(ClassifierAdapter, SpreadsClipsOverTheVideoAndAveragesTheirProbabilities) {
  const std::string net = model(R"(times (float[N, 3, 4, 16, 16] clip) => (float[N, 4] scores) {
    scores = ReduceMean <axes = [1, 3, 4], keepdims = 0> (clip)
  })",
                                R"({"mean": 0, "std": 10})");
  std::vector<float> levels(21);
  for (std::size_t frame = 0; frame < levels.size(); ++frame) levels[frame] = 10.0F * frame;
  const Finished done = succeed({"model", net, greys({48, 24}, levels), "--clips", "3", "--out", out_});
  const Array scores(out_);
  ASSERT_EQ(scores.shape, (Shape{9, 4}));
  for (int row = 0; row < 9; ++row) {
    for (int time = 0; time < 4; ++time)
      EXPECT_NEAR(scores.values[4 * row + time], row % 3 * 7 + 2 * time, 0.01);
  }
  const double last = 100 / (1 + std::exp(-2) + std::exp(-4) + std::exp(-6));
  EXPECT_TRUE(mentions(done.out, {"3 clips of 4 frames, in 3 crops", fmt::format("{:.1f}%  class 3", last)}));
}

TEST_F(ClassifierAdapter, KeepsAClipsChannelsApartFromItsFrames) {
  for (const auto& [shape, axes] : {std::pair{"N, 3, T, H, W", "2, 3, 4"}, {"N, T, H, W, 3", "1, 2, 3"}}) {
    const std::string net = model(fmt::format(R"(means (float[{}] clip) => (float[N, 3] scores) {{
      scores = ReduceMean <axes = [{}], keepdims = 0> (clip)
    }})",
                                              shape, axes),
                                  R"({"mean": 0, "std": 1, "size": 16, "frames": 5})");
    succeed({"model", net, orange(), "--out", out_});
    EXPECT_NEAR(Array(out_).values.at(0), 200, 1.5) << shape;
    EXPECT_NEAR(Array(out_).values.at(2), 50, 1.5) << shape;
  }
}

TEST_F(ClassifierAdapter, ResNetLabelsAPhotoAndAgreesWithThePythonPackage) {
  SKIP_WITHOUT_PRETRAINED("resnet18");
  const std::string net = pretrained_path("resnet18");
  const std::string photo = has_real_data() ? real_data("media/photo_coffee.png") : orange();
  const Finished done = succeed({"model", net, photo, "--size", "256", "--out", out_});
  succeed({"preprocess", photo, "--out", folder_ / "tensor.npy"});
  const Finished peer = run_python("run_reference.py", {net, folder_ / "tensor.npy", folder_ / "peer.npy"});
  ASSERT_EQ(peer.status, 0) << peer.err;
  const Array ours(out_);
  const Array theirs(folder_ / "peer.npy");
  ASSERT_EQ(ours.shape, (Shape{1, 1000}));
  ASSERT_EQ(theirs.shape, ours.shape);
  for (int i = 0; i < 1000; ++i) ASSERT_NEAR(ours.values[i], theirs.values[i], 1e-4) << i;
  SKIP_WITHOUT_REAL_DATA();
  const std::size_t top = done.out.find("Top five");
  EXPECT_TRUE(mentions(done.out.substr(top, done.out.find('\n', top) - top), {"espresso"}));
}

}  // namespace
}  // namespace phaselens::test
