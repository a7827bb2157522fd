#include <nlohmann/json.hpp>

#include "tests/support/model_fixture.h"

namespace phaselens::test {
namespace {

// Inputs on which networks were once timed or fed wrongly.
class ModelCases : public WithNetworks {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_REAL_DATA();
    WithNetworks::SetUp();
  }

  static std::string file(const std::string& name) { return real_data("cases/model/" + name); }
  nlohmann::json summary() const { return nlohmann::json::parse(read_file(summary_)); }

  const std::string summary_ = folder_ / "summary.json";
};

TEST_F(ModelCases, AStillsColoursArriveExact) {
  succeed({"depth", "--image", file("stripes.png"), "--sparse", file("stripes_d.png"), "--model",
           file("red.onnx"), "--out", out_});
  const auto [lowest, highest] = std::ranges::minmax(Array(out_).values);
  EXPECT_EQ(lowest, 20);
  EXPECT_EQ(highest, 220);
}

TEST_F(ModelCases, AClipsOneInferenceCountsAndIsSpreadOverItsFrames) {
  const Finished done = succeed({"track", file("ten_frames.mp4"), "--queries", file("q8.csv"), "--model",
                                 file("tracker_heavy.onnx"), "--summary", summary_});
  EXPECT_TRUE(mentions(done.out, {"spread evenly over its frames", "MatMul"}));
  const nlohmann::json figures = summary();
  const double kernel_ms = figures["phases_ms"]["kernel"];
  double table_ms = 0;
  for (const nlohmann::json& kernel : figures["kernels"]) table_ms += kernel["total_ms"].get<double>();
  EXPECT_GT(table_ms, 0.9 * kernel_ms);
  EXPECT_GT(kernel_ms, figures["phases_ms"]["setup"].get<double>());
  EXPECT_GT(figures["steady"]["frame_ms"]["median"].get<double>(), 0.09 * kernel_ms);
}

TEST_F(ModelCases, TilesAreSaid) {
  const Finished done = succeed({"depth", "--image", file("k.png"), "--sparse", file("k_d.png"), "--model",
                                 file("fixed352.onnx"), "--summary", summary_});
  EXPECT_TRUE(mentions(done.out, {"takes 1216x352, and the picture is 1242x375", "4 times", "--crop"}));
  EXPECT_EQ(summary()["depth"]["tiles"], 4);
}

TEST_F(ModelCases, ADetectorMasksByItsBoxes) {
  EXPECT_TRUE(mentions(succeed({"sparse", file("stripes.png"), "--mask", file("detr_like.onnx")}).out,
                       {"the boxes of detr_like.onnx", "DETR's form"}));
}

}  // namespace
}  // namespace phaselens::test
