#include <cmath>

#include "core/media/depth_file.h"
#include "core/media/depth_recording.h"
#include "tests/support/depth_folders.h"
#include "tests/support/expect_error.h"
#include "tests/support/python_files.h"

namespace phaselens {
namespace {

using test::depth_png;
using test::mentions;

class DepthLayouts : public testing::Test {
 protected:
  // Gives all that it printed.
  std::string complete(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "depth");
    arguments.insert(arguments.end(), {"--device", "cpu", "--out", out_ / "out.npy"});
    const test::Finished done = test::run_phaselens(arguments);
    EXPECT_EQ(done.status, 0) << done.err;
    return done.out + done.err;
  }

  // In decimetres, for each frame.
  std::vector<long> middles() const {
    const DepthStack stack(out_ / "out.npy");
    std::vector<long> found(stack.count());
    for (int frame = 0; frame < stack.count(); ++frame)
      found[frame] = std::lround(10 * stack.read(frame, 1).metres.view().at(32, 24));
    return found;
  }

  const test::TempFolder folder_;
  const test::TempFolder out_;
  const DepthScene scene_{test::kRecordingSize};
  const std::string picture_ = encode_png(scene_.frame.rgb);
};

TEST_F(DepthLayouts, AKittiDriveNeedsOnlyItsFolder) {
  const std::string drive = test::write_kitti_drive(folder_);
  EXPECT_TRUE(mentions(complete({drive}), {"RMSE", "calib_cam_to_cam.txt", "scale 256", "2 pictures"}));
  EXPECT_EQ(middles(), (std::vector<long>{30, 30}));
  for (const char* kind : {"/image_02/data", "/proj_depth/velodyne_raw/image_02"}) {
    const DepthRecording one = find_depth_recording(drive + kind + "/0000000006.png").value();
    EXPECT_EQ(one.input, drive + "/image_02/data/0000000006.png");
    EXPECT_EQ(one.truth, drive + "/proj_depth/groundtruth/image_02/0000000006.png");
  }
}

TEST_F(DepthLayouts, TumPairsByNearestTime) {
  const std::string recording = test::write_tum_recording(folder_);
  EXPECT_TRUE(mentions(complete({recording}), {"scale 5000", "19.0 ms apart"}));
  EXPECT_EQ(middles(), (std::vector<long>{30, 30, 33}));
  complete({recording, "--depth-scale", "2500"});
  EXPECT_EQ(middles().at(0), 60);
  EXPECT_EQ(test::run_phaselens({"depth", recording, "--device", "cpu", "--out", out_ / "maps"}).status, 0);
  EXPECT_TRUE(std::filesystem::exists(out_ / "maps/1305031102.211214.png"));
}

TEST_F(DepthLayouts, ColourAndASmallerDepthShareAFolder) {
  for (const int frame : {0, 1}) {
    folder_.write("frame-" + std::to_string(frame) + ".color.png", picture_);
    folder_.write("frame-" + std::to_string(frame) + ".depth.png",
                  depth_png(DepthScene({32, 24}).truth, 1000.0F + 100 * frame));
  }
  EXPECT_TRUE(mentions(complete({folder_.path()}), {"scale 1000", "32x24 depth"}));
  EXPECT_EQ(middles(), (std::vector<long>{30, 33}));
}

TEST_F(DepthLayouts, ADepthTrackThatDropsAFrameKeepsInStep) {
  folder_.write("a.png", picture_);
  folder_.write("d0.png", depth_png(scene_.truth, 1000));
  folder_.write("d1.png", depth_png(scene_.truth, 1100));
  test::ffmpeg("-loop 1 -t 0.16 -i {} -framerate 25/3 -i {} -map 1 -map 0 -c:v ffv1 -fps_mode passthrough {}",
               {folder_ / "a.png", folder_ / "d%d.png", folder_ / "take.mkv"});
  complete({folder_ / "take.mkv"});
  EXPECT_EQ(middles(), (std::vector<long>{30, 30, 33, 33}));
}

TEST_F(DepthLayouts, MarksForMissingAreLeftOutAndCounted) {
  folder_.write("a.png", picture_);
  const std::string archive = test::saved_by_python(
      folder_ / "d.npz",
      "d = np.full((48, 64), 2000, 'u2'); d[:2] = 65535; np.savez_compressed(file, pose=np.eye(4), depth=d)");
  EXPECT_TRUE(mentions(complete({"--image", folder_ / "a.png", "--sparse", archive, "--depth-scale", "1000"}),
                       {"2944 samples, 2 to 2 m", "128 pixels left out"}));
}

TEST_F(DepthLayouts, RotatedBitsAreNoticedAndUndone) {
  const std::string path = test::saved_by_python(
      folder_ / "depth.npy",
      "d = np.linspace(900, 9000, 3072).astype('u2').reshape(48, 64); np.save(file, d << 3 | d >> 13)");
  EXPECT_TRUE(
      mentions(test::run_phaselens({"probe", path, "--depth-scale", "1000"}).err, {"SUN RGB-D", "8000"}));
  EXPECT_TRUE(mentions(complete({path}), {"0.9 to 9 m"}));
}

TEST_F(DepthLayouts, OrdinaryPicturesAreNotTakenForDepth) {
  Image<float> warmth = scene_.truth;
  EXPECT_FALSE(find_depth_recording(folder_.write("thermal.png", depth_png(warmth, 3000))));
  EXPECT_FALSE(find_depth_recording(folder_.write("photo.png", picture_)));
  EXPECT_FALSE(find_depth_recording(folder_.path()));
  EXPECT_TRUE(mentions(test::run_phaselens({"depth", folder_.path()}).err, {"no depth was found"}));
  std::fill_n(warmth.view().data, 100, 0.0F);
  EXPECT_EQ(find_depth_recording(out_.write("17.png", depth_png(warmth, 1000))).value().scale, 1000);
}

}  // namespace
}  // namespace phaselens
