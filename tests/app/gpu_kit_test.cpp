#include <gtest/gtest.h>

#include <filesystem>

#include "app/kit/agreement.h"
#include "app/kit/kit_pipelines.h"
#include "app/kit/kit_report.h"
#include "app/kit/results_folder.h"
#include "app/kit/y4m_file.h"
#include "app/operators.h"
#include "core/run/saved_setup.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"

namespace phaselens::test {
namespace {

namespace fs = std::filesystem;

// An unpacked kit with only the small clip.
class GpuKit : public testing::Test {
 protected:
  void SetUp() override {
    write_kit_clip(clip_);
    fs::copy_file(source_file("packaging/gpu-kit/peers.py"), kit_ / "peers.py");
  }

  // Programs in the kit's folder come first on its PATH.
  Finished check(std::string_view program, const std::string& device, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"/usr/bin/env", "PATH=" + kit_.path() + ":/usr/bin", built_program(program),
                               out_.path(), "--small", "--kit", kit_.path(), "--device", device});
    return run(more);
  }

  std::string add_script(std::string_view name, const std::string& text) {
    std::string path = kit_.write(name, "#!/bin/sh\n" + text);
    fs::permissions(path, fs::perms::owner_all);
    return path;
  }

  TempFolder kit_;
  TempFolder out_;
  KitClip clip_{kit_.path(), true};
};

TEST_F(GpuKit, PassesOnOpenClAndItsRecordingsOpenElsewhere) {
  const Finished done = check("phaselens-gpu-kit", "opencl");
  ASSERT_EQ(done.status, 0) << done.out << done.err;
  const DeviceInfo device = choose_device("opencl", machine_devices().list());
  EXPECT_TRUE(mentions(read_file(out_ / "report.md"),
                       {"Passed", describe_device(device), "| depth-guided |", "PyTorch", "NVDEC"}));

  const TempFolder elsewhere;
  const std::string moved = elsewhere / "results";
  fs::rename(out_.path(), moved);
  const std::string prefix = moved + "/opencl" + std::to_string(device.index()) + '-';
  for (KitPipeline& pipeline : kit_pipelines({moved, true})) {
    SCOPED_TRACE(pipeline.name);
    const Recording recording = open_recording(prefix + pipeline.name + ".phaselens");
    ASSERT_EQ(recording.runs.size(), 1U);
    EXPECT_EQ(recording.runs[0].profile.device.name, device.name);
    EXPECT_EQ(std::ssize(recording.runs[0].profile.steps), 2 * pipeline.setup.frames.count());
    EXPECT_EQ(recording.setup.repeat, 2);
    EXPECT_EQ(recording.tracks.size(), pipeline.setup.queries.size());
    const Restored restored = restore(recording, built_in_operators());
    EXPECT_EQ(restored.input, pipeline.clip.video);
    EXPECT_EQ(restored.warnings, std::vector<std::string>());
    EXPECT_TRUE(std::ranges::is_permutation(restored.setup.stages, pipeline.setup.stages));
    EXPECT_EQ(restored.setup.pipeline, pipeline.setup.pipeline);
    EXPECT_EQ(restored.setup.inputs, pipeline.setup.inputs);
  }
  const Finished report = run_phaselens({"report", prefix + "all-in-flight.phaselens"});
  EXPECT_EQ(report.status, 0) << report.err;
  EXPECT_TRUE(mentions(report.out, {device.name}));
}

TEST_F(GpuKit, OnCudaItRunsEachSanitizerToolAndFailsWithOneOrWithAPeer) {
  add_script("compute-sanitizer", "echo \"$*\"\n[ \"$2\" != racecheck ]\n");
  const std::string python = add_script("python", "echo out of memory; exit 1\n");
  const Finished done = check("phaselens-gpu-kit-standin", "cuda", {"--python", python});
  EXPECT_EQ(done.status, 1) << done.err;
  EXPECT_TRUE(mentions(read_file(out_ / "report.md"),
                       {"2 failed", "| FAIL | cuda:0 | compute-sanitizer racecheck |",
                        "| ok | cuda:0 | compute-sanitizer synccheck |", "| ok | cuda:0 | all-in-flight |",
                        "| FAIL | peers | PyTorch and CuPy | out of memory", "(not a GPU)"}))
      << done.out;
  EXPECT_TRUE(
      mentions(read_file(out_ / "cuda0-initcheck.log"),
               {"--tool initcheck --error-exitcode 1", "--selftest --pipelines --small --device cuda:0"}));
}

TEST_F(GpuKit, PhaseLensReadsTheSamePixelsFromItsClip) {
  Y4mSource own(clip_.video);
  const std::shared_ptr<const Clip> clip = open_clip(clip_.video);
  ASSERT_EQ(clip->info().frames, own.info().frames);
  ASSERT_EQ(clip->info().size, own.info().size);
  const Frame expected = clip->make_reader(1)->read(2, {});
  const Frame got = own.read(2, {});
  EXPECT_EQ(got.full_range, expected.full_range);
  EXPECT_EQ(got.matrix, expected.matrix);
  for (const auto plane : {&Frame::y, &Frame::u, &Frame::v}) {
    const Plane& a = got.*plane;
    ASSERT_EQ(a.size(), (expected.*plane).size());
    for (int y = 0; y < a.height; ++y)
      EXPECT_TRUE(std::equal(a.row(y), a.row(y) + a.width, (expected.*plane).row(y)));
  }
  fs::resize_file(clip_.video, fs::file_size(clip_.video) - 1);
  EXPECT_THROW(Y4mSource{clip_.video}, Error);
}

TEST(GpuKitFolder, ReplacesOnlyAnEarlierChecksFiles) {
  const TempFolder out;
  out.write("notes.txt", "mine");
  ResultsFolder(out.path(), {"report.md"}).claim("report.md");
  out.write("report.md", "earlier");
  out.write("kernels.csv", "mine");
  EXPECT_THROW(ResultsFolder(out.path(), {"report.md", "kernels.csv"}), Error);
  EXPECT_EQ(read_file(out / "report.md"), "earlier");

  const ResultsFolder again(out.path(), {"report.md"});
  EXPECT_THROW(again.claim("notes.txt"), Error);
  EXPECT_EQ(out.names(), (std::vector<std::string>{".phaselens-gpu-kit", "kernels.csv", "notes.txt"}));
}

TEST(GpuKitAgreement, FailsOnWrongMissingOrEmptyResults) {
  const auto filtered = [](std::vector<float> values) {
    return PipelineResults{{}, {{"filter", {std::move(values)}}}};
  };
  EXPECT_TRUE(check_agreement(filtered({10, 21}), filtered({10, 20})).passed);
  for (const PipelineResults& wrong :
       {filtered({10, 22}), filtered({10, NAN}), filtered({10}), PipelineResults()})
    EXPECT_FALSE(check_agreement(wrong, filtered({10, 20})).passed);
  EXPECT_FALSE(check_agreement(filtered({0, 0}), filtered({0, 0})).passed);

  const auto tracked = [](TrackSample sample) {
    PipelineResults results{empty_tracks(1, {0, 2}), {}};
    results.tracks[0].set(1, sample);
    return results;
  };
  EXPECT_TRUE(check_agreement(tracked({5.1F, 5, 1, 1}), tracked({5, 5, 1, 1})).passed);
  for (const TrackSample& wrong : {TrackSample{6, 5, 1, 1}, {5, 5, 1, 0}, {NAN, 5, 1, 1}})
    EXPECT_FALSE(check_agreement(tracked(wrong), tracked({5, 5, 1, 1})).passed);
}

TEST(GpuKitTables, HoldWarmMediansAgainstTheLargerFloor) {
  Profile profile{.device = {"cuda:0", "Card, 8 GB", true}, .steps = {}, .spans = {}};
  for (const Nanoseconds took : {900'000'000, 3'000'000, 4'000'000, 20'000'000}) {
    const int step = static_cast<int>(profile.steps.size());
    profile.steps.push_back({.warmup = step == 0, .end = 30'000'000});
    for (const auto& [name, bytes] : {std::pair{"large", 2'000'000}, {"tiny", 10}}) {
      profile.spans.push_back(
          make_span({"stream", LaneKind::device}, {Phase::kernel, "op", name}, step, 0, took));
      profile.spans.back().bytes = bytes;
    }
  }
  KitTimes times{{{profile.device, {.bytes_per_second = 1e9, .launch_ms = 0.5}}}, {}};
  profile.clocks = {.samples = 2, .lowest_sm_mhz = 1410, .highest_sm_mhz = 1980};
  times.add("work", profile);
  EXPECT_TRUE(
      mentions(markdown_report("", Tally(), times), {"cuda:0: Card, 8 GB\n\n| During", "1410", "| 2.0 |"}));
  EXPECT_TRUE(mentions(kernels_csv(times),
                       {"cuda:0,\"Card, 8 GB\",1,work,\"large\",3,4.000000,2000000,2.000000,2.00\n",
                        "\"tiny\",3,4.000000,10,0.500000,8.00\n"}));
  EXPECT_TRUE(mentions(pipelines_csv(times), {"work,\"PhaseLens\",8.000000,30.000000\n"}));
}

}  // namespace
}  // namespace phaselens::test
