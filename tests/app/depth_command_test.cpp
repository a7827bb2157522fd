#include <filesystem>

#include "app/operators.h"
#include "core/formats/npy.h"
#include "core/formats/output_file.h"
#include "core/media/depth_file.h"
#include "core/media/png_writer.h"
#include "core/media/texture_clip.h"
#include "core/ops/depth/compute/depth_metrics.h"
#include "core/ops/depth/compute/depth_settings.h"
#include "core/sample/depth_scene.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"
#include "tests/support/running.h"

namespace phaselens {
namespace {

using test::mentions;

constexpr Size kSize{64, 48};

std::string png_of(const Image<float>& metres, float scale = 256) {
  Image<std::uint16_t> stored(metres.size());
  std::ranges::transform(metres.pixels(), stored.view().data, [&](float depth) { return depth * scale; });
  return encode_png(stored.view());
}

class DepthCommand : public testing::Test {
 protected:
  DepthCommand() {
    for (const char* kind : {"image", "sparse", "truth"}) make_folder(folder_ / kind);
  }

  // Named as in KITTI's validation set.
  static std::string name(const std::string& role, int frame) {
    return "2011_09_26_drive_0002_sync_" + role + "_000000000" + std::to_string(frame) + "_image_02.png";
  }

  void add_frame(int frame, Size size = kSize) {
    const DepthScene scene(size);
    folder_.write("image/" + name("image", frame), encode_png(scene.frame.rgb));
    folder_.write("sparse/" + name("velodyne_raw", frame), png_of(scene.scan(3, 4)));
    folder_.write("truth/" + name("groundtruth_depth", frame), png_of(scene.truth));
  }

  test::Finished depth(std::vector<std::string> flags, const std::string& image = "image",
                       const std::string& sparse = "sparse") {
    flags.insert(flags.begin(),
                 {"depth", "--device", "cpu", "--image", folder_ / image, "--sparse", folder_ / sparse});
    return test::run_phaselens(flags);
  }

  std::vector<FrameResult> results(const std::string& input, const Settings& settings, FrameRange frames) {
    const auto clip = open_clip(folder_ / input);
    std::vector<FrameResult> all;
    test::show_frames(*clip, settings, frames, "cpu",
                      [&](FrameResult& made) { all.push_back(std::move(made)); });
    return all;
  }

  test::TempFolder folder_;
};

TEST_F(DepthCommand, PairsKittisNamesAndWritesAFolderOfAnySizes) {
  add_frame(5);
  add_frame(7, {91, 50});
  const test::Finished done = depth({"--truth", folder_ / "truth", "--out", folder_ / "out", "--summary",
                                     folder_ / "s.json", "--repeat", "2"});
  EXPECT_EQ(done.err, "");
  EXPECT_TRUE(mentions(done.out, {"at scale 256", "RMSE", "iMAE"}));
  EXPECT_TRUE(
      mentions(test::read_file(folder_ / "s.json"), {"\"rmse_mm\"", "\"depth_scale\": 256", "\"min_m\": 3"}));
  const DepthMap written = read_depth_file(folder_ / ("out/" + name("velodyne_raw", 7)), 0);
  EXPECT_EQ(measure_range(written.metres).pixels, 91U * 50);
  EXPECT_EQ(written.metres.view().at(45, 25), 3);
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder_ / "out")), 2);
}

TEST_F(DepthCommand, DepthIsReadAheadOnlyWhenPicturesAre) {
  for (const int frame : {1, 2, 3}) add_frame(frame);
  for (const std::string prefetch : {"0", "2"}) {
    ASSERT_EQ(depth({"--prefetch", prefetch, "--spans", folder_ / "spans.csv"}).status, 0);
    const test::PlainCsv spans(folder_ / "spans.csv");
    int reads = 0;
    for (std::size_t row = 0; row < spans.rows.size(); ++row) {
      if (spans.text(row, "name") != "read depth") continue;
      EXPECT_EQ(spans.text(row, "lane") == "decoder", prefetch != "0");
      EXPECT_EQ(spans.number(row, "step"), reads++);
    }
    EXPECT_EQ(reads, 3);
  }
}

TEST_F(DepthCommand, ThinsADenseMapAndWritesEachFormat) {
  const DepthScene scene(kSize);
  folder_.write("a.png", encode_png(scene.frame.rgb));
  folder_.write("mm.png", png_of(scene.truth, 1000));
  const auto write = [&](const std::string& out, const std::string& what = "depth") {
    const test::Finished done =
        depth({"--depth-scale", "1000", "--sample", "80", "--write", what, "--out", folder_ / out, "--calib",
               folder_.write("k.txt", "50 0 32\n0 50 24\n0 0 1\n")},
              "a.png", "mm.png");
    EXPECT_TRUE(mentions(done.out + done.err, {"80 samples", "RMSE"}));
    return folder_ / out;
  };
  EXPECT_NEAR(read_depth_file(write("d.png"), 1000).metres.view().at(32, 24), 3, 0.05);
  EXPECT_EQ(NpyFile(write("d.npy")).shape(), (Shape{1, 1, 48, 64}));
  EXPECT_EQ(measure_range(read_depth_file(write("c.npy", "confidence"), 0).metres).farthest, 1);
  const std::string ply = test::read_file(write("d.ply"));
  std::array<float, 3> first{};
  ply.copy(reinterpret_cast<char*>(first.data()), sizeof first, ply.size() - kSize.area() * 19);
  EXPECT_TRUE(mentions(ply, {"element vertex 3072"}));
  EXPECT_NEAR(first[0] / first[2], -32.0 / 50, 1e-5);
}

TEST_F(DepthCommand, BadInputIsNamedAndLeavesNoOutput) {
  add_frame(1);
  add_frame(2);
  const auto fails = [&](std::initializer_list<std::string_view> parts, const std::string& out = "out") {
    const test::Finished done = depth({"--out", folder_ / out});
    EXPECT_EQ(done.status, 1);
    EXPECT_EQ(folder_.names(), (std::vector<std::string>{"image", "sparse", "truth"}));
    return mentions(done.err, parts);
  };
  EXPECT_TRUE(fails({"sparse", "an input"}, "sparse"));
  EXPECT_TRUE(fails({"one.png", "folder"}, "one.png"));
  const std::string second = "sparse/" + name("velodyne_raw", 2);
  folder_.write(second, png_of(DepthScene({32, 32}).truth));
  EXPECT_TRUE(fails({second, "32x32", "64x48"}));
  folder_.write(second, png_of(Image<float>(kSize)));
  EXPECT_TRUE(fails({second, "no valid depth"}));
  std::filesystem::rename(folder_ / second, folder_ / "sparse/stray.png");
  EXPECT_TRUE(fails({name("image", 2), "no partner"}));
  EXPECT_TRUE(mentions(depth({"--frames", "0:1"}).err, {"warning", "stray.png", "no partner"}));
}

TEST_F(DepthCommand, AVideosFramesPairByNumberAndShareTheirColours) {
  write_clip(folder_ / "clip.mp4", {.size = kSize}, 4);
  for (const int frame : {0, 2, 3})
    folder_.write("sparse/00" + std::to_string(frame) + ".png",
                  png_of(DepthScene(kSize).scan(3, 4), 256.0F * (1 + frame)));
  const Settings settings = Settings(depth_spec()).set("sparse", folder_ / "sparse");
  const std::vector<FrameResult> shown = results("clip.mp4", settings, {2, 4});
  ASSERT_EQ(shown.size(), 2U);
  EXPECT_NEAR(shown[1].readout.view().at(32, 24), 12, 0.01);
  EXPECT_EQ(shown[1].point_column, "depth_m");
  EXPECT_EQ(shown[1].color_bar->ticks, results("clip.mp4", settings, {0, 1}).at(0).color_bar->ticks);
  EXPECT_TRUE(test::fails_with([&] { results("clip.mp4", settings, {1, 2}); }, {"frame 1", "no partner"}));
}

TEST_F(DepthCommand, AStackThatWasWrittenCanBeRead) {
  add_frame(1);
  add_frame(2);
  ASSERT_EQ(depth({"--out", folder_ / "all.npy"}).status, 0);
  EXPECT_TRUE(mentions(depth({"--truth", folder_ / "all.npy"}).out, {"RMSE 0.0 mm"}));
}

TEST_F(DepthCommand, PicturesAndDepthMayShareAFolder) {
  const DepthScene scene(kSize);
  folder_.write("image/a.png", encode_png(scene.frame.rgb));
  folder_.write("image/a.npy", npy_header({48, 64}) + std::string(kSize.area() * sizeof(float), '\x40'));
  for (const char* image : {"image", "image/a.png"})
    EXPECT_TRUE(mentions(depth({}, image, "image").out, {"3072 samples"}));
}

TEST_F(DepthCommand, EachViewShowsSomethingOrSaysWhatToChoose) {
  add_frame(1);
  Settings settings(depth_spec());
  EXPECT_TRUE(test::fails_with([&] { results("image", settings, {0, 1}); }, {"Sparse depth (--sparse)"}));
  settings.set("sparse", folder_ / "sparse").set("view", "error");
  EXPECT_TRUE(test::fails_with([&] { results("image", settings, {0, 1}); }, {"Truth (--truth)"}));
  settings.set("truth", folder_ / "truth").set("opacity", "0.2");
  const auto show = [&](const char* view) {
    return results("image", settings.set("view", view), {0, 1}).at(0);
  };
  for (const char* view : {"dense", "confidence", "error"})
    EXPECT_EQ(show(view).overlay.view().at(32, 24).a, 51) << view;
  EXPECT_EQ(show("sparse").overlay.view().at(0, 0).a, 255);
  EXPECT_EQ(show("dense").figures.at(0).key, "rmse_mm");
  EXPECT_GT(show("cloud").cloud.size(), kSize.area() / 2);
}

}  // namespace
}  // namespace phaselens
