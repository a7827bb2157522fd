#include "tests/support/model_fixture.h"

namespace phaselens::test {
namespace {

constexpr Size kSize{70, 40};

class DepthAdapter : public WithNetworks {
 protected:
  // `body` computes `depth` from the planes of the inputs and the entries of K.
  std::string depth_model(const std::string& body, const std::string& sides = "H, W") {
    return model(fmt::format(
        R"(net (float[1, 1, {0}] d, float[1, 3, 3] K, float[1, 3, {0}] rgb, float[1, 2, {0}] position)
        => (float[1, 1, {0}] depth) <float one = {{1}}, float two = {{2}}> {{
      red, green, blue = Split <axis = 1> (rgb)
      u, v = Split <axis = 1> (position)
      flat = Flatten (K)
      fx, skew, cx, k3, fy, cy, k6, k7, k8 = Split <axis = 1> (flat)
      {1}
    }})",
        sides, body));
  }

  // Red is x and green is y. One point is measured, at (66, 37).
  std::vector<std::string> command(const std::string& net) {
    std::vector<float> metres(kSize.area());
    metres[37 * kSize.width + 66] = 12.5;
    const std::string ramps = picture(kSize, [](int x, int y) {
      return Rgb{static_cast<std::uint8_t>(100 + x), static_cast<std::uint8_t>(100 + y), 200};
    });
    return {"depth",
            "--image",
            ramps,
            "--sparse",
            write_array(folder_ / "sparse.npy", {40, 70}, metres),
            "--model",
            net,
            "--calib",
            folder_.write("K.txt", "500 0 33\n0 400 21\n0 0 1\n"),
            "--out",
            out_};
  }

  void complete(const std::string& body, const std::string& sides = "H, W") {
    succeed(command(depth_model(body, sides)));
    const Array array(out_);
    ASSERT_EQ(array.shape, (Shape{1, 1, 40, 70}));
    depth_ = array.values;
  }

  float at(int x, int y) const { return depth_.at(y * kSize.width + x); }

  std::vector<float> depth_;
};

TEST_F(DepthAdapter, GivesMetresAndLevelsInPlaceAndCropsBack) {
  // The second is smaller than the picture, and runs on tiles.
  for (const char* sides : {"H, W", "32, 32", "64, 128"}) {
    complete("depth = Add (d, one)", sides);
    EXPECT_EQ(at(66, 37), 13.5) << sides;
    EXPECT_EQ(std::ranges::count(depth_, 1), kSize.area() - 1) << sides;
    complete("depth = Identity (red)", sides);
    EXPECT_EQ(at(69, 3), 169) << sides;
    EXPECT_EQ(at(2, 39), 102) << sides;
  }
}

TEST_F(DepthAdapter, ACropRunsOnceAndLeavesTheRestWithoutDepth) {
  const auto crop = [&](const std::string& net, const char* where,
                        const std::vector<std::string>& more = {}) {
    std::vector<std::string> arguments = command(net);
    arguments.insert(arguments.end() - 2, {"--crop", where});
    arguments.insert(arguments.end() - 2, more.begin(), more.end());
    const Finished done = succeed(arguments);
    depth_ = Array(out_).values;
    EXPECT_EQ(std::ranges::count(depth_, 0), kSize.area() - 64 * 32);
    return done.out;
  };
  const std::string net = depth_model("depth = Identity (green)", "32, 64");
  const std::string truth =
      write_array(folder_ / "truth.npy", {40, 70}, std::vector<float>(kSize.area(), 108));
  // Within the crop, green is 0 to 31 above that.
  EXPECT_TRUE(mentions(crop(net, "bottom", {"--truth", truth}), {"ran from (3, 8)", "MAE 15500"}));
  EXPECT_EQ(at(3, 8), 108);
  EXPECT_EQ(at(66, 39), 139);
  crop(depth_model("depth = Add (d, cy)"), "centre");
  EXPECT_EQ(at(3, 4), 21 - 4);
  crop(depth_model("depth = Identity (blue)"), "bottom", {"then", "filter"});
  EXPECT_NEAR(at(3, 8), 200, 0.01);
}

TEST_F(DepthAdapter, PositionSpansThePicturePaddedTo32) {
  complete("depth = Add (u, two)");
  EXPECT_EQ(at(0, 20), 1);
  EXPECT_NEAR(at(69, 20), 1 + 2 * 69 / 95.0, 1e-5);
  complete("depth = Add (v, two)");
  EXPECT_EQ(at(30, 0), 1);
  EXPECT_NEAR(at(30, 39), 1 + 2 * 39 / 63.0, 1e-5);
}

TEST_F(DepthAdapter, ItsInputsKeepToTheModelsOwnMultipleAlsoWhenOnlyTimed) {
  folder_.write("net.json", R"({"multiple": 25})");
  complete("depth = Add (u, two)");
  EXPECT_NEAR(at(69, 20), 1 + 2 * 69 / 74.0, 1e-5);
  const std::string net = depth_model("depth = Add (d, v)");
  EXPECT_TRUE(mentions(succeed({"model", net, folder_ / "picture.png", "--adapter", "timing"}).out,
                       {"d [1, 1, 50, 75]", "rgb [1, 3, 50, 75]", "position [1, 2, 50, 75]"}));
}

TEST_F(DepthAdapter, TheCameraMatrixGoesByRows) {
  complete("a = Mul (fx, cx)  b = Div (a, fy)  c = Add (b, cy)  e = Sub (c, k8)  depth = Add (d, e)");
  EXPECT_FLOAT_EQ(at(0, 0), 500.0F * 33 / 400 + 21 - 1);
}

TEST_F(DepthAdapter, IsScoredLikeAnyMethodAndTakesOtherNames) {
  const std::string net =
      model(R"(net (float[1, 3, H, W] a, float[1, 1, H, W] b) => (float[1, 1, H, W] c) <float one = {1}> {
    c = Add (b, one)
  })");
  std::vector<std::string> arguments = command(net);
  arguments.insert(arguments.end(), {"--method", "model", "--truth", folder_ / "sparse.npy"});
  EXPECT_TRUE(mentions(refusal(arguments), {"net.onnx", "a depth network takes rgb", "a float32 [1, 3, ?, ?]",
                                            "b float32 [1, 1, ?, ?]"}));
  folder_.write("net.json", R"({"names": {"rgb": "a", "d": "b"}})");
  EXPECT_TRUE(mentions(succeed(arguments).out, {"RMSE 1000", "CPU provider"}));
}

}  // namespace
}  // namespace phaselens::test
