#include <gtest/gtest.h>

#include "core/formats/npy.h"
#include "tests/support/expect_error.h"
#include "tests/support/small_scene.h"

namespace phaselens::test {
namespace {

TEST(OpenCvTracker, FollowsKnownMotionBothWaysAndLosesWhatLeaves) {
  const MovingTexture texture{{160, 120}, 2, 0.5F};
  SmallScene scene;
  scene.clip = open_clip(write_clip(scene.folder / "wide.mp4", texture, SmallScene::kFrames));
  phaselens::Setup setup = scene.setup("auto", {"track opencv"});
  setup.queries = {{"a", {0, 60, 60}}, {"b", {4, 90, 40}}, {"leaves", {0, 155, 60}}};
  const SmallScene::Result result = scene.run(setup);
  EXPECT_EQ(result.profile.device.id, "cpu");
  EXPECT_GT(result.count_spans("cv::calcOpticalFlowPyrLK"), 0);
  for (int frame = 0; frame < SmallScene::kFrames; ++frame) {
    for (const int point : {0, 1}) {
      const TrackSample& sample = *result.tracks[point].at(frame);
      EXPECT_TRUE(sample.visible);
      EXPECT_NEAR(sample.x, texture.moved(setup.queries[point].at, frame).x, 0.3);
      EXPECT_NEAR(sample.y, texture.moved(setup.queries[point].at, frame).y, 0.3);
    }
  }
  EXPECT_FALSE(result.tracks[2].at(SmallScene::kFrames - 1)->visible);
}

TEST(OpenCvFilter, IsWithinALevelOfOursOnVideoAndOnFloats) {
  SmallScene scene;
  const auto filtered = [&](const std::string& method) {
    std::vector<float> values(3 * SmallScene::kFrames * SmallScene::kSize.area());
    NpyFile(scene.folder.write(method + ".npy",
                               scene.run(scene.setup("cpu", {"filter " + method})).files.at("filter")))
        .read(0, values);
    return values;
  };
  for (int input = 0; input < 2; ++input) {
    EXPECT_TRUE(std::ranges::equal(filtered("bilateral"), filtered("opencv"), [](float a, float b) {
      return std::abs(a - b) <= 1;
    })) << input;
    scene.clip = open_clip(scene.folder.write("floats" + std::to_string(input) + ".npy",
                                              read_file(scene.folder / "bilateral.npy")));
  }
}

TEST(OpenCvMethods, AreRefusedOnANamedDeviceThatLacksThem) {
  SmallScene scene;
  for (const char* stage : {"track opencv", "filter opencv"})
    EXPECT_TRUE(fails_with([&] { scene.run(scene.setup("opencl:0", {stage})); },
                           {"opencv", "only on the cpu device"}));
}

}  // namespace
}  // namespace phaselens::test
