#include "tests/support/frame_counts.h"

#include "core/formats/recording/recording.h"
#include "core/media/sample_files.h"
#include "core/ops/depth/compute/complete_depth.h"
#include "core/ops/depth/compute/depth_settings.h"
#include "core/sample/depth_scene.h"
#include "tests/support/devices.h"
#include "tests/support/process.h"
#include "tests/support/spans.h"

namespace phaselens {
namespace {

TEST(FrameCounts, AreMeansOverWarmFrames) {
  Profile profile;
  profile.steps = test::steps_ending_at({10, 20, 30});
  const auto add = [&](Phase phase, int step, Action action, int bytes) {
    profile.spans.emplace_back(test::on_device(phase, 0, 1, step, action)).bytes = bytes;
  };
  add(Phase::kernel, 0, Action::other, 1000);
  add(Phase::kernel, 1, Action::other, 100);
  add(Phase::kernel, 2, Action::other, 0);
  add(Phase::transfer, 1, Action::upload, 30);
  add(Phase::transfer, 2, Action::download, 8);
  profile.spans.push_back(test::on_host(Phase::sync, 0, 1, 2));
  const test::FrameCounts counts = test::count_per_warm_frame(profile);
  EXPECT_EQ(counts.kernel_bytes, 50);
  EXPECT_EQ(counts.uploaded, 15);
  EXPECT_EQ(counts.downloaded, 4);
  EXPECT_EQ(counts.launches, 1);
  EXPECT_EQ(counts.launches_without_bytes, 0.5);
  EXPECT_EQ(counts.host_waits, 0.5);
}

class CountsOnDevice : public test::OnEachDevice {};
RUN_ON_DEVICES(CountsOnDevice, "opencl", "cuda");

TEST_P(CountsOnDevice, GuidedDepthSendsOnlySamplesAndMovesUnderSixtyPlanes) {
  const DepthScene scene({96, 64});
  const auto area = static_cast<double>(scene.truth.size().area());
  DepthJob job = depth_job(Settings(depth_spec()));
  job.reads_confidence = false;
  Recorder recorder(1);
  complete_depth(*backend_, job, scene.frame, scene.scan(4, 4), recorder, 2);
  const test::FrameCounts counts = test::count_per_warm_frame(recorder.finish());
  EXPECT_LT(counts.kernel_bytes, 60 * area * sizeof(float));
  EXPECT_EQ(counts.launches_without_bytes, 0);
  // The picture, the bitmap and the samples.
  EXPECT_NEAR(counts.uploaded, 3 * area + area / 4 + area / 16 * sizeof(float), 64);
  EXPECT_EQ(counts.downloaded, area * sizeof(float));
  EXPECT_EQ(counts.launches, 12);
  EXPECT_EQ(counts.host_waits, 1);
}

class CountsOfCommands : public testing::Test {
 protected:
  Profile run_on_opencl(std::vector<std::string> command) {
    const std::string path = folder_ / "run.phaselens";
    command.insert(command.end(), {"--device", "opencl", "--record", path});
    const test::Finished run = test::run_phaselens(command);
    EXPECT_EQ(run.status, 0) << run.err;
    return open_recording(path).runs.at(0).profile;
  }

  const test::TempFolder folder_;
  const SampleFiles files_ = write_sample(folder_.path(), {.scene = {{160, 96}, 3}, .queries = 4});
};

TEST_F(CountsOfCommands, DepthIsPackedWhereItIsRead) {
  const Profile profile = run_on_opencl({"depth", "--image", files_.video, "--sparse", files_.sparse_depth});
  for (const Span& span : profile.spans) EXPECT_NE(span.name.text(), "pack samples");
  EXPECT_EQ(test::count_per_warm_frame(profile).downloaded, 0);
}

TEST_F(CountsOfCommands, TheRobustTrackerTakesEightLaunchesAfterThePyramid) {
  Profile profile = run_on_opencl({"track", files_.video, "--grid", "2", "--method", "robust"});
  std::erase_if(profile.spans, [](const Span& span) { return span.name.text() == "build_pyramid"; });
  const test::FrameCounts counts = test::count_per_warm_frame(profile);
  EXPECT_EQ(counts.launches, 8);
  EXPECT_EQ(counts.host_waits, 1);
}

}  // namespace
}  // namespace phaselens
