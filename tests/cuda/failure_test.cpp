#include "app/operators.h"
#include "core/formats/npy.h"
#include "core/media/texture_clip.h"
#include "core/pipeline/pipeline.h"
#include "core/profile/kernel_table.h"
#include "core/run/assembly.h"
#include "cuda/device_backend.h"
#include "tests/support/expect_error.h"
#include "tests/support/files.h"
#include "tests/support/running.h"
#include "tests/support/watched_device.h"

namespace phaselens::test {
namespace {

class StageOnADevice : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    Settings& settings = setup_.stages.emplace_back(settings_of(GetParam()));
    const std::vector<float> metres(2 * 48 * 64, 2.5F);
    const std::string depth = npy_header({2, 48, 64}) +
                              std::string(reinterpret_cast<const char*>(metres.data()), 4 * metres.size());
    if (settings.spec().id == "depth") settings.set("sparse", folder_.write("depth.npy", depth));
    if (settings.spec().id == "filter") settings.set("method", "lattice");
    if (settings.spec().id == "preprocess") settings.set("size", "32").set("crop-size", "32");
    setup_.frames = {0, 2};
  }

  Profile run() {
    Recorder recorder;
    SharedState shared;
    const Assembly assembly({*clip_, setup_}, {}, built_in_operators(), {recorder}, shared);
    run_pipeline(*clip_->make_reader(1), *backend_, assembly.stages(), {}, recorder);
    return recorder.finish();
  }

  const TempFolder folder_;
  const std::shared_ptr<const Clip> clip_ = open_clip(write_clip(folder_ / "clip.mp4", {{64, 48}}, 2));
  phaselens::Setup setup_;
  DeviceWatch watch_;
  std::unique_ptr<Backend> backend_ =
      make_device_backend(watched_opencl_device(watch_), machine_devices().methods());
};

INSTANTIATE_TEST_SUITE_P(, StageOnADevice, testing::Values("preprocess", "filter", "depth", "sparse"),
                         [](const auto& stage) { return std::string(stage.param); });

TEST_P(StageOnADevice, FailsCleanlyAtEveryCallAndWorksAgainAfterwards) {
  watch_.largest_buffer = 5000;
  EXPECT_TRUE(fails_with([&] { run(); }, {"out of device memory"}));
  watch_.largest_buffer = SIZE_MAX;

  int calls = 0;
  for (bool has_failed = true; has_failed; ++calls) {
    watch_.calls_until_failure = calls;
    has_failed = fails_with([&] { run(); }, {"injected"});
    EXPECT_EQ(has_failed, watch_.calls_until_failure < 0) << calls;
  }
  EXPECT_GT(calls, 4);
  watch_.calls_until_failure = -1;
  EXPECT_EQ(run().steps.size(), 2U);
  backend_.reset();
  EXPECT_EQ(watch_.live_buffers, 0);
}

TEST_P(StageOnADevice, ItsKernelsSayWhatTheyMove) {
  for (const KernelRow& row : tabulate_kernels(run())) {
    // These have nothing to do on some frames.
    if (row.name.text() == "fill_inactive" || row.name.text() == "lattice_prepare_bridge") continue;
    EXPECT_GT(row.bytes_per_second, 0) << row.name.text();
  }
}

}  // namespace
}  // namespace phaselens::test
