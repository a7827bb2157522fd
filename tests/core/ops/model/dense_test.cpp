#include "tests/support/model_fixture.h"
#include "tests/support/pictures.h"

namespace phaselens::test {
namespace {

constexpr Size kSize{100, 60};

class DenseAdapter : public WithNetworks {
 protected:
  // Red, with a green box in the top right corner and a blue one in the bottom left.
  std::string boxes() {
    return picture(kSize, [](int x, int y) {
      return x >= 70 && y < 20 ? Rgb{0, 255, 0} : x < 20 && y >= 40 ? Rgb{0, 0, 255} : Rgb{255, 0, 0};
    });
  }

  static float at(const Array& array, int channel, int x, int y) {
    return array.values.at((channel * kSize.height + y) * kSize.width + x);
  }
};

TEST_F(DenseAdapter, BringsItsOutputBackToThePicturesSize) {
  const std::string ramps = picture(kSize, [](int x, int y) {
    return Rgb{static_cast<std::uint8_t>(2 * x), static_cast<std::uint8_t>(4 * y), 60};
  });
  const Finished done = succeed({"model", model(kHalvedChannels, R"({"std": 2})"), ramps, "--out", out_});
  EXPECT_TRUE(mentions(done.out, {"dense output, [1, 3, 32, 48] from 96x64"}));
  const Array map(out_);
  ASSERT_EQ(map.shape, (Shape{1, 3, 60, 100}));
  for (const auto& [x, y] : {std::pair{3, 3}, {90, 10}, {20, 55}}) {
    EXPECT_NEAR(at(map, 0, x, y), x, 0.7);
    EXPECT_NEAR(at(map, 1, x, y), 2 * y, 0.7);
    EXPECT_NEAR(at(map, 2, x, y), 30, 0.7);
  }
}

TEST_F(DenseAdapter, DrawsScoresAndClassNumbersAsTheSameLabels) {
  const std::string numbers = model(R"(numbers (float[N, H, W, 3] image) => (int64[N, H, W] labels) {
    labels = ArgMax <axis = 3, keepdims = 0> (image)
  })",
                                    {}, "numbers");
  for (const std::string& net : {model(kHalvedChannels), numbers}) {
    succeed({"model", net, boxes(), "--out", folder_ / "labels.png"});
    const Image<Rgb> labels = as_ffmpeg_shows(folder_ / "labels.png", kSize, 1).at(0);
    EXPECT_EQ(labels.view().at(50, 30), Rgb());
    EXPECT_NE(labels.view().at(75, 15), Rgb());
    EXPECT_NE(labels.view().at(15, 45), Rgb());
    EXPECT_NE(labels.view().at(75, 15), labels.view().at(15, 45));
  }
}

TEST_F(DenseAdapter, DrawsOneChannelAsHeat) {
  const std::string net =
      model(R"(green (float[1, 3, 32, 32] image) => (float[1, 32, 32] depth) <int64 one = {1}> {
    depth = Gather <axis = 1> (image, one)
  })");
  succeed({"model", net, boxes(), "--out", folder_ / "frames"});
  const Image<Rgb> heat = as_ffmpeg_shows(folder_ / "frames/000000.png", kSize, 1).at(0);
  EXPECT_GT(heat.view().at(90, 5).g, 200);
  EXPECT_LT(heat.view().at(10, 5).g, 50);
}

TEST_F(DenseAdapter, ItsScoresFeedTheLatticeAsProbabilities) {
  succeed({"filter", boxes(), "--method", "lattice", "--sigma-space", "4", "--sigma-color", "10", "--values",
           model(kHalvedChannels), "--out", out_});
  const Array scores(out_);
  ASSERT_EQ(scores.shape, (Shape{1, 3, 60, 100}));
  EXPECT_GT(at(scores, 0, 50, 30), 0.9);
  EXPECT_GT(at(scores, 1, 90, 5), 0.9);
  EXPECT_NEAR(at(scores, 0, 70, 19) + at(scores, 1, 70, 19) + at(scores, 2, 70, 19), 1, 1e-3);
}

TEST_F(DenseAdapter, ItsLabelsMaskTheSparseStage) {
  const std::string sum = write_array(folder_ / "sum.npy", {1, 3, 1, 1}, {1, 1, 1});
  const Finished done = succeed(
      {"sparse", boxes(), "--mask", model(kHalvedChannels), "--weights", sum, "--block", "8", "--out", out_});
  EXPECT_TRUE(mentions(done.out, {"net.onnx ran on ONNX Runtime's CPU provider"}));
  const Array sums(out_);
  EXPECT_GT(at(sums, 0, 90, 5), 0);
  EXPECT_GT(at(sums, 0, 5, 55), 0);
  EXPECT_EQ(at(sums, 0, 5, 5), 0);
  EXPECT_EQ(at(sums, 0, 90, 55), 0);
}

}  // namespace
}  // namespace phaselens::test
