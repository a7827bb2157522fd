// The product's programs on cuda, from end to end.

#include <cmath>
#include <thread>

#include "core/media/depth_file.h"
#include "core/sample/moving_texture.h"
#include "cuda/device_backend.h"
#include "cuda/machine_devices.h"
#include "cuda/runtime/forwarding_device.h"
#include "tests/support/devices.h"
#include "tests/support/expect_error.h"
#include "tests/support/pictures.h"
#include "tests/support/process.h"
#include "tests/support/tracking.h"

namespace phaselens::test {
namespace {

class EverySchedule : public testing::TestWithParam<standin::Schedule> {};
INSTANTIATE_TEST_SUITE_P(, EverySchedule, testing::ValuesIn(standin::all_schedules()),
                         [](const auto& schedule) {
                           std::string name = schedule.param.name();
                           std::ranges::replace_if(
                               name, [](char letter) { return letter == '-' || letter == ','; }, '_');
                           return name;
                         });

TEST_P(EverySchedule, TheSelfTestPassesOnTheStandIn) {
  const Finished selftest = run({"env", "PHASELENS_STANDIN=" + GetParam().name(),
                                 built_program("phaselens-selftest-standin"), "--device", "cuda", "--small"});
  EXPECT_EQ(selftest.status, 0) << selftest.out << selftest.err;
  EXPECT_TRUE(mentions(selftest.out, {"stand-in", GetParam().name(), "ran in a check", " 0 wrong"}));
}

// Late kernels cost the host nothing, so without a pause the next frame would never be ready to go ahead.
class PausingDevice final : public ForwardingDevice {
 public:
  PausingDevice() : ForwardingDevice(open_device(choose_device("cuda", machine_devices().list()))) {}

  DeviceEvent download(Stream stream, void* to, DeviceMemory from, std::size_t bytes) override {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return ForwardingDevice::download(stream, to, from, bytes);
  }
};

// Long enough for the frame slots to go round several times, with uploads running ahead of the kernels.
TEST_P(EverySchedule, TracksFollowTheTruthOnTheStandIn) {
  const standin::InPlaceOfCuda in_place(GetParam());
  const MovingTexture texture{{160, 120}};
  const std::vector<Query> queries{{"a", {0, 70.25F, 60.75F}}};
  for (const auto& [method, in_flight] :
       {std::pair{TrackMethod::fast, 1}, {TrackMethod::fast, 3}, {TrackMethod::robust, 2}}) {
    const auto backend = make_device_backend(std::make_unique<PausingDevice>(), machine_devices().methods());
    MemorySource source(texture.frames(10));
    Recorder recorder;
    const Track result =
        track_queries(source, *backend, queries, {0, 10}, {method}, {}, recorder, {.in_flight = in_flight})
            .front();
    for (int frame = 0; frame < 10; ++frame)
      EXPECT_LT(distance(*result.at(frame), texture.moved(queries[0].at, frame)), 0.15F)
          << frame << " with " << in_flight << " in flight";
  }
}

TEST(StandInProgram, IsNoGpuAndIsNeverChosenByItself) {
  const TempFolder folder;
  ffmpeg("-f lavfi -i testsrc2=s=96x64:d=0.2 {}", {folder / "a.mp4"});
  const auto summary_on = [&](const std::string& device) {
    const Finished done = run({built_program("phaselens-standin"), "track", folder / "a.mp4", "--grid", "1",
                               "--method", "fast", "--device", device, "--summary", folder / "summary.json"});
    EXPECT_EQ(done.status, 0) << done.err;
    return read_file(folder / "summary.json");
  };
  EXPECT_TRUE(mentions(summary_on("cuda"), {"stand-in", "\"is_gpu\": false"}));
  EXPECT_FALSE(mentions(summary_on("auto"), {"stand-in"}));
  EXPECT_FALSE(mentions(run_phaselens({"devices"}).out, {"stand-in"}));
}

class RealFiles : public OnEachDevice {
 protected:
  // Writes the files cpu.ENDING and cuda.ENDING.
  void run_on_both(const std::vector<std::string>& command, const std::string& ending) const {
    for (const std::string device : {"cpu", "cuda"}) {
      std::vector<std::string> arguments = command;
      arguments.insert(arguments.end(), {"--device", device, "--out", folder_ / (device + ending)});
      const Finished done = run_phaselens(arguments);
      EXPECT_EQ(done.status, 0) << done.err;
      EXPECT_TRUE(mentions(done.out, {device == "cuda" ? "cuda:0" : "cpu"}));
    }
  }

  const TempFolder folder_;
};
RUN_ON_DEVICES(RealFiles, "cuda");

TEST_P(RealFiles, TracksAgreeWithTheCpu) {
  SKIP_WITHOUT_REAL_DATA();
  for (const char* method : {"fast", "robust"}) {
    run_on_both({"track", real_data("tracks/desk_rgbd/video.mp4"), "--grid", "4", "--frames", "0:6",
                 "--method", method},
                ".csv");
    const PlainCsv cpu(folder_ / "cpu.csv");
    const PlainCsv cuda(folder_ / "cuda.csv");
    ASSERT_EQ(cuda.rows.size(), 16U * 6);
    for (std::size_t row = 0; row < cuda.rows.size(); ++row) {
      EXPECT_EQ(cuda.text(row, "visible"), cpu.text(row, "visible")) << method << ' ' << row;
      for (const char* axis : {"x", "y"})
        EXPECT_NEAR(cuda.number(row, axis), cpu.number(row, axis), 0.1) << method << ' ' << row;
    }
  }
}

TEST_P(RealFiles, AFilteredPhotographAgreesWithTheCpu) {
  SKIP_WITHOUT_REAL_DATA();
  const std::string photograph = real_data("media/photo_coffee.png");
  const auto read = [](const std::string& path) { return as_ffmpeg_shows(path, {600, 400}, 1).at(0); };
  for (const char* method : {"bilateral", "lattice"}) {
    run_on_both({"filter", photograph, "--method", method, "--sigma-space", "3", "--sigma-color", "30",
                 "--repeat", "1"},
                ".png");
    const Image<Rgb> filtered = read(folder_ / "cuda.png");
    EXPECT_LT(mean_difference(filtered.view(), read(folder_ / "cpu.png").view()), 0.01) << method;
    EXPECT_GT(mean_difference(filtered.view(), read(photograph).view()), 1) << method;
  }
}

TEST_P(RealFiles, CompletedDepthAgreesWithTheCpu) {
  SKIP_WITHOUT_REAL_DATA();
  for (const char* method : {"fast", "guided"}) {
    run_on_both({"depth", "--image", real_data("depth/indoor/image/tum_desk.png"), "--sparse",
                 real_data("depth/indoor/sparse/tum_desk.png"), "--method", method, "--repeat", "1"},
                ".npy");
    const std::vector<float> cpu = read_depth_file(folder_ / "cpu.npy", 1).metres.pixels();
    const std::vector<float> cuda = read_depth_file(folder_ / "cuda.npy", 1).metres.pixels();
    ASSERT_EQ(cuda.size(), 640U * 480);
    double metres = 0;
    for (std::size_t i = 0; i < cuda.size(); ++i) metres += std::abs(cuda[i] - cpu.at(i));
    EXPECT_LT(metres / static_cast<double>(cuda.size()), 1e-4) << method;
  }
}

}  // namespace
}  // namespace phaselens::test
