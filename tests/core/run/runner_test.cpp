#include "core/run/runner.h"

#include <gtest/gtest.h>

#include <future>

#include "core/run/experiments/benchmark_runner.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"
#include "tests/support/small_scene.h"

namespace phaselens::test {
namespace {

const std::vector<std::string> kAllStages{"track fast", "filter lattice", "depth", "sparse", "preprocess"};

class Running : public testing::Test {
 protected:
  std::vector<FrameResult> preview(phaselens::Setup setup, int frame) {
    setup.frames = {frame, frame + 1};
    std::vector<FrameResult> shown;
    failures_ =
        scene_.runner
            .run({*scene_.clip, setup, Purpose::preview},
                 {.on_results = [&](int, std::vector<FrameResult> results) { shown = std::move(results); }})
            .failures;
    return shown;
  }

  SmallScene scene_;
  std::vector<std::string> failures_;
};

TEST_F(Running, ARepeatSetsNothingUpAndGivesTheSameAgain) {
  for (const char* device : {"cpu", "opencl:0"}) {
    const phaselens::Setup setup = scene_.setup(device, kAllStages);
    const SmallScene::Result once = scene_.run(setup);
    const SmallScene::Result thrice = scene_.run(setup, 3);
    EXPECT_EQ(thrice.profile.steps.size(), 3 * once.profile.steps.size());
    EXPECT_EQ(thrice.tracks, once.tracks);
    EXPECT_TRUE(thrice.files == once.files);
    for (const Span& span : thrice.profile.spans) {
      if (thrice.profile.steps[span.step].run == 0) continue;
      EXPECT_NE(span.phase, Phase::setup) << device << ": " << span.stage.text() << ", " << span.name.text();
    }
  }
}

TEST_F(Running, RepeatingATensorIsNotBlamedOnAllocation) {
  const std::string tensor =
      write_array(scene_.folder / "x.npy", {1, 16, 96, 96}, std::vector(16 * 96 * 96, 1.0F));
  const Finished done = run_phaselens({"sparse", tensor, "--dense", "--device", "cpu", "--repeat", "20",
                                       "--spans", scene_.folder / "spans.csv"});
  ASSERT_EQ(done.status, 0) << done.err;
  const PlainCsv spans(scene_.folder / "spans.csv");
  for (std::size_t row = 0; row < spans.rows.size(); ++row)
    EXPECT_TRUE(spans.text(row, "phase") != "setup" || spans.number(row, "run") == 0)
        << spans.text(row, "name");
}

int tasks_made = 0;

TEST_F(Running, PreviewsKeepTheirTasksUntilASettingChanges) {
  Operator counted = built_in_operators().get("sparse");
  counted.make_task = [](const Settings& settings, const TaskContext& context) {
    ++tasks_made;
    return built_in_operators().get("sparse").make_task(settings, context);
  };
  Registry registry;
  registry.add(counted);
  Runner runner(registry, machine_devices());
  phaselens::Setup setup = scene_.setup("cpu", {"sparse"});
  const auto show = [&](int frame) {
    setup.frames = {frame, frame + 1};
    runner.run({*scene_.clip, setup, Purpose::preview},
               {.on_results = [](int, const std::vector<FrameResult>&) {}});
  };
  tasks_made = 0;
  for (const int frame : {0, 4, 2, 2}) show(frame);
  EXPECT_EQ(tasks_made, 1);
  setup.stages[0].set("width", "3");
  show(2);
  EXPECT_EQ(tasks_made, 2);
}

TEST_F(Running, APreviewShowsTheSameWhateverWasShownBefore) {
  for (const char* device : {"cpu", "opencl:0"}) {
    const phaselens::Setup setup = scene_.setup(device, kAllStages);
    std::map<int, std::vector<FrameResult>> in_order;
    phaselens::Setup whole = setup;
    whole.queries.clear();
    scene_.runner.run(
        {*scene_.clip, whole, Purpose::export_file},
        {.on_results = [&](int frame, std::vector<FrameResult> all) { in_order[frame] = std::move(all); }});
    for (const int frame : {5, 0, 3, 3, 2, 6, 0}) {
      const std::vector<FrameResult> shown = preview(setup, frame);
      ASSERT_EQ(shown.size(), kAllStages.size() - 1);
      for (std::size_t stage = 0; stage < shown.size(); ++stage) {
        EXPECT_EQ(shown[stage].frame, frame);
        EXPECT_TRUE(shown[stage].output == in_order[frame].at(stage).output)
            << device << ' ' << stage << ' ' << frame;
      }
    }
  }
}

TEST_F(Running, APreviewSaysWhyAStageIsMissingAndShowsTheRest) {
  phaselens::Setup setup = scene_.setup("cpu", {"filter", "depth"});
  setup.stages[1].set("sparse", scene_.folder / "gone.npy");
  EXPECT_EQ(preview(setup, 1).size(), 1U);
  EXPECT_TRUE(mentions(failures_.at(0), {"gone.npy"}));
}

TEST_F(Running, APreviewThatFailsOnItsInputKeepsItsDeviceAndADroppedOneLetsGoOfItsClip) {
  phaselens::Setup setup = scene_.setup("opencl:0", {"filter"});
  preview(setup, 0);
  EXPECT_GT(scene_.clip.use_count(), 1);
  scene_.runner.drop_preview();
  EXPECT_EQ(scene_.clip.use_count(), 1);
  const int loads = scene_.devices.watch.loads;
  setup.stages[0].set("view", "channel").set("channel", "7");
  for (const int frame : {0, 1}) EXPECT_TRUE(fails_with([&] { preview(setup, frame); }, {"channel"}));
  EXPECT_EQ(scene_.devices.watch.loads, loads);
}

TEST_F(Running, APreviewThatWaitsLongIsToldAndCanGiveUp) {
  const phaselens::Setup setup = scene_.setup("cpu", {"filter"});
  scene_.runner.measure_on("cpu", {}, [&](Backend&) {
    EXPECT_THROW(scene_.runner.run({*scene_.clip, setup, Purpose::preview},
                                   {.on_long_wait = [] { throw Cancelled(); }}),
                 Cancelled);
  });
  EXPECT_EQ(preview(setup, 0).size(), 1U);
}

TEST(Experiments, LeaveOutTheTimeGivenToOtherWork) {
  constexpr Nanoseconds kMs = 1'000'000;
  Profile profile;
  profile.steps = {{0, 0, 0, true, 0, 30 * kMs},
                   {0, 1, 1, false, 30 * kMs, 90 * kMs},
                   {0, 2, 2, false, 90 * kMs, 100 * kMs}};
  profile.spans = {make_span(driver_lane(), {Phase::idle, "window", "wait"}, 1, 30 * kMs, 80 * kMs)};
  EXPECT_DOUBLE_EQ(mean_frame_ms(profile), 10);
  EXPECT_DOUBLE_EQ(whole_run_ms(profile), 50);
}

TEST_F(Running, AnExportWaitsUntilTheMeasuredRunIsOver) {
  const phaselens::Setup setup = scene_.setup("cpu", {"filter"});
  std::atomic<int> measured = 0;
  std::future<int> measured_before_export;
  const auto export_now = [&] {
    int seen = -1;
    scene_.runner.run({*scene_.clip, setup, Purpose::export_file},
                      {.on_ready = [&](const auto&, const auto&) { seen = measured; }});
    return seen;
  };
  Recorder recorder;
  scene_.runner.run({.clip = *scene_.clip, .setup = setup, .recorder = &recorder, .repeats = 30},
                    {.on_step = [&](std::int64_t, std::int64_t) {
                      if (++measured == 1)
                        measured_before_export = std::async(std::launch::async, export_now);
                    }});
  EXPECT_EQ(measured_before_export.get(), 30 * SmallScene::kFrames);
}

TEST_F(Running, ExportsTakeThePipelinesSettings) {
  phaselens::Setup setup = scene_.setup("cpu", {"filter"});
  setup.pipeline.set("decoder", "nvdec");
  EXPECT_TRUE(fails_with([&] { scene_.runner.run({*scene_.clip, setup, Purpose::export_file}); }, {"NVDEC"}));
}

TEST_F(Running, ADeviceStaysOpenUnlessItHasFailed) {
  const phaselens::Setup setup = scene_.setup("opencl:0", {"filter"});
  EXPECT_EQ(scene_.run(setup).count_spans("open device"), 1);
  EXPECT_EQ(scene_.run(setup).count_spans("open device"), 0);
  scene_.devices.watch.calls_until_failure = 3;
  EXPECT_TRUE(fails_with([&] { scene_.run(setup); }, {"injected"}));
  EXPECT_EQ(scene_.run(setup).count_spans("open device"), 1);
}

}  // namespace
}  // namespace phaselens::test
