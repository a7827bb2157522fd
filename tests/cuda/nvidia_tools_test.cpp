#include <dlfcn.h>
#include <gtest/gtest.h>

#include "core/formats/json_output.h"
#include "core/formats/recording/recording_writer.h"
#include "core/formats/text_report.h"
#include "core/ops/track/compute/track_stage.h"
#include "cuda/device_backend.h"
#include "cuda/runtime/forwarding_device.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"
#include "tests/support/small_scene.h"

namespace phaselens::test {
namespace {

class DeviceOnABus final : public ForwardingDevice {
 public:
  DeviceOnABus(DeviceWatch& watch, std::string bus)
      : ForwardingDevice(watched_opencl_device(watch)), bus_(std::move(bus)) {}

  std::string pci_bus_id() const override { return bus_; }

 private:
  std::string bus_;
};

Profile track_on_bus(const std::string& bus) {
  SmallScene scene;
  const auto backend =
      make_device_backend(std::make_unique<DeviceOnABus>(scene.devices.watch, bus), scene.devices.methods());
  Recorder recorder;
  track_queries(*scene.clip->make_reader(1), *backend, std::array{Query{"a", {0, 20, 20}}}, {0, 3},
                {TrackMethod::fast}, {}, recorder);
  return recorder.finish();
}

TEST(CardClocks, AreRecordedAndReportedWhereNvmlKnowsTheCard) {
  // Loaded under NVML's own name, it is what the product then finds.
  ASSERT_NE(dlopen(built_program("../tests/libnvidia-ml.so.1").c_str(), RTLD_NOW), nullptr) << dlerror();
  const Summary unknown = Analysis(track_on_bus("0000:01:00.0")).summary();
  EXPECT_FALSE(mentions(text_report(unknown), {"MHz"}));
  EXPECT_TRUE(mentions(summary_json(unknown), {"\"card_clocks\": null"}));

  const auto profile = std::make_shared<const Profile>(track_on_bus("0000:07:00.0"));
  const int samples = profile->clocks.samples;
  EXPECT_GT(samples, 0);
  EXPECT_EQ(profile->clocks, (phaselens::CardClocks{samples, 1200, 1200, 1800, 5000, 0, samples, samples}));
  EXPECT_TRUE(mentions(text_report(Analysis(*profile).summary()),
                       {"SM 1200 to 1200 of 1800 MHz, memory 5000 MHz", "(heat)", "was throttled"}));

  const TempFolder folder;
  RecordingWriter writer(folder / "r.phaselens", "a machine");
  writer.begin_run(0, "a run", false);
  writer.add_to_run(0, profile);
  writer.close();
  EXPECT_EQ(open_recording(folder / "r.phaselens").runs.at(0).profile.clocks, profile->clocks);
}

TEST(NvtxRanges, MarkEachStagesLaunchAndCollection) {
  if (!mentions(read_file(built_program("phaselens")), {"InitializeInjectionNvtx2"}))
    GTEST_SKIP() << "built without NVTX";
  const SmallScene scene;
  const Finished done =
      run({"env", "NVTX_INJECTION64_PATH=" + built_program("../tests/libnvidia-ml.so.1"),
           built_program("phaselens"), "filter", scene.folder / "clip.mp4", "--device", "opencl", "--frames",
           "0:1", "then", "track", "--grid", "1", "--method", "fast"});
  EXPECT_EQ(done.err, "<filter></><track></><filter></><track></>");
}

}  // namespace
}  // namespace phaselens::test
