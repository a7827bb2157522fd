#include <opencv2/core.hpp>

#include "core/formats/npz.h"
#include "core/ops/model/task/feature_map.h"
#include "tests/support/model_fixture.h"
#include "tests/support/pictures.h"

namespace phaselens::test {
namespace {

constexpr Size kSize{96, 64};

// A class token, and then for each patch of 16 its mean colour, six times over.
constexpr const char* kTokens = R"(vit (float[1, 3, 64, 96] image) => (float[1, 25, 18] hidden)
  <int64[3] flat = {1, 3, 24}, int64[3] times = {1, 1, 6}, int64[6] pads = {0, 1, 0, 0, 0, 0}, float loud = {1000}> {
  means = AveragePool <kernel_shape = [16, 16], strides = [16, 16]> (image)
  rows = Reshape (means, flat)
  patches = Transpose <perm = [0, 2, 1]> (rows)
  wide = Tile (patches, times)
  hidden = Pad (wide, pads, loud)
})";

class FeaturesAdapter : public WithNetworks {
 protected:
  // Red, with a green column of patches.
  std::string stripe(int column, const std::string& name) {
    return picture(
        kSize, [=](int x, int) { return x / 16 == column ? Rgb{0, 255, 0} : Rgb{255, 0, 0}; }, name);
  }

  Image<Rgb> drawn(const std::string& name) const { return as_ffmpeg_shows(folder_ / name, kSize, 1).at(0); }
};

TEST_F(FeaturesAdapter, TokensShowAsComponentsAndAreSavedAtTheirOwnSize) {
  const std::string net = model(kTokens, R"({"std": 1})");
  const std::string input = stripe(1, "a.png");
  const Finished done = succeed(
      {"model", net, input, "--out", folder_ / "pca.png", "--raw-out", folder_ / "raw.npz", "--repeat", "2"});
  EXPECT_TRUE(mentions(done.out, {"features, [1, 25, 18] from 96x64"}));
  const Image<Rgb> colors = drawn("pca.png");
  EXPECT_GT(colors.view().at(24, 40).r, 240);
  EXPECT_EQ(colors.view().at(2, 2), Rgb());
  EXPECT_EQ(colors.view().at(70, 40), Rgb());
  const NpyFile raw = NpzFile(folder_ / "raw.npz").array("hidden");
  ASSERT_EQ(raw.shape(), (Shape{1, 25, 18}));
  std::array<float, 3> second_patch{};
  raw.read(2 * 18, second_patch);
  EXPECT_EQ(second_patch, (std::array<float, 3>{0, 255, 0}));
  succeed({"model", net, input, "--out", out_});
  EXPECT_EQ(Array(out_).shape, (Shape{1, 18, 64, 96}));
  EXPECT_TRUE(mentions(refusal({"sparse", input, "--mask", net}), {"net.onnx", "features"}));
}

TEST_F(FeaturesAdapter, SimilarityFollowsTheClickedFeatureToOtherFrames) {
  make_folder(folder_ / "frames");
  stripe(1, "frames/0.png");
  stripe(4, "frames/1.png");
  std::vector<std::string> command{
      "model",         model(kTokens), folder_ / "frames",  "--view",  "similarity", "--out",
      folder_ / "out", "--raw-out",    folder_ / "raw.npz", "--point", "72,10,1"};
  succeed(command);
  EXPECT_GT(drawn("out/000000.png").view().at(24, 40).g, 200);
  EXPECT_LT(drawn("out/000000.png").view().at(72, 40).g, 50);
  EXPECT_GT(drawn("out/000001.png").view().at(72, 40).g, 200);
  EXPECT_EQ(NpzFile(folder_ / "raw.npz").array("hidden").shape(), (Shape{2, 25, 18}));
  command.back() = "97,10";
  EXPECT_TRUE(mentions(refusal(command), {"outside the 96x64 picture"}));
}

TEST_F(FeaturesAdapter, RawOutputsThatChangeShapeAreKeptRunByRun) {
  const std::string net =
      model(R"(bright (float[1, 3, 1, 1] image) => (int64[4, N] places) <float zero = {0}> {
    is_bright = Greater (image, zero)
    places = NonZero (is_bright)
  })",
            R"({"adapter": "timing"})");
  const std::string input = greys({8, 8}, {255, 0});
  succeed({"model", net, input, "--raw-out", folder_ / "raw.npz"});
  const NpzFile raw(folder_ / "raw.npz");
  EXPECT_EQ(raw.names(), (std::vector<std::string>{"places_0", "places_1"}));
  EXPECT_EQ(raw.array("places_0").shape(), (Shape{4, 3}));
  EXPECT_EQ(raw.array("places_0").type(), "i8");
  EXPECT_TRUE(mentions(refusal({"model", net, input, "--raw-out", out_}), {"out.npy", ".npz"}));
}

TEST(PrincipalComponents, AgreeWithTheWholeDecomposition) {
  constexpr Size kCells{20, 15};
  constexpr int kChannels = 64;
  cv::Mat1f features(kChannels, 300);
  cv::Mat1f mixing(kChannels, kChannels);
  cv::RNG random(1);
  for (cv::Mat1f* each : {&features, &mixing}) random.fill(*each, cv::RNG::NORMAL, 0, 1);
  for (int channel = 0; channel < kChannels; ++channel) features.row(channel) /= 1 + channel;
  features = mixing * features + 5;
  const DenseMap map({{1, kChannels, kCells.height, kCells.width}, {features[0], features.total()}},
                     {"", ElementType::float32}, false, kCells);
  const Image<Rgb> colors = principal_components(map);
  const cv::Mat1f exact = cv::PCA(features, cv::noArray(), cv::PCA::DATA_AS_COL, 3).project(features);
  int component = 0;
  for (const auto channel : {&Rgb::r, &Rgb::g, &Rgb::b}) {
    cv::Mat1f levels(1, 300);
    std::ranges::transform(colors.pixels(), levels[0], [&](Rgb color) { return color.*channel; });
    levels -= cv::mean(levels);
    const cv::Mat1f right = exact.row(component++);
    EXPECT_GT(std::abs(levels.dot(right)) / cv::norm(levels) / cv::norm(right), 0.99);
  }
}

}  // namespace
}  // namespace phaselens::test
