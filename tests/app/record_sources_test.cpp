// What `record` sees of each kind of program.

#include <filesystem>
#include <sstream>

#include "core/capture/capture_profile.h"
#include "core/formats/recording/recording.h"
#include "core/media/texture_clip.h"
#include "tests/support/recording_programs.h"

namespace phaselens::test {
namespace {

using nlohmann::json;

class RecordSources : public RecordingPrograms {
 protected:
  static constexpr int kFrames = 12;

  // PoCL's own log of its commands is the count that ours must match.
  json record_beside_pocls_log(std::vector<std::string> command) {
    command.insert(command.begin(), {"env", "POCL_TRACING=text", "POCL_TRACING_OPT=" + folder_ / "pocl.log",
                                     "OPENCV_OPENCL_DEVICE=:CPU:0"});
    const Finished plain = run(command);
    EXPECT_EQ(plain.status, 0) << plain.err;
    std::istringstream log(read_file(folder_ / "pocl.log"));
    int kernels = 0;
    int copies = 0;
    for (std::string line; std::getline(log, line);) {
      const auto has = [&](const char* part) { return line.find(part) != std::string::npos; };
      if (!has("complete")) continue;
      kernels += has("ndrange_kernel") ? 1 : 0;
      copies += has("read_") || has("write_") || has("copy_") || has("map_") ? 1 : 0;
    }
    json summary = record(command, {"--out", folder_ / "run.phaselens"});
    EXPECT_EQ(done_.out, plain.out);
    EXPECT_GE(kernels, kFrames);
    EXPECT_EQ(summary["totals"]["kernel_count"], kernels);
    EXPECT_EQ(summary["totals"]["copy_count"], copies);
    EXPECT_EQ(summary["frames"], kFrames);
    for (const char* phase : {"decode", "transfer", "kernel", "sync"})
      EXPECT_GT(summary["steady"]["busy_ms"][phase], 0) << phase;
    return summary;
  }

  const std::string video_ = write_clip(folder_ / "clip.mp4", {{160, 120}}, kFrames);
  const std::vector<std::string> sharpening_{
      "ffmpeg",
      "-v",
      "error",
      "-init_hw_device",
      "opencl=g:0.0",
      "-filter_hw_device",
      "g",
      "-i",
      video_,
      "-vf",
      "format=yuv420p,hwupload,unsharp_opencl,hwdownload,format=yuv420p",
      "-f",
      "md5",
      "-"};
};

TEST_F(RecordSources, FfmpegWithAnOpenClFilterIsCountedExactlyAndItsVideoIsKept) {
  const json summary = record_beside_pocls_log(sharpening_);
  EXPECT_FALSE(summary["device"]["is_gpu"]);
  EXPECT_TRUE(mentions(done_.err, {"OpenCL on CPU", "Not seen CUDA; NVTX or a DataLoader; Python"}));
  const Recording recording = open_recording(folder_ / "run.phaselens");
  EXPECT_TRUE(std::filesystem::equivalent(recording.setup.input, video_));
  EXPECT_EQ(recording.runs.at(0).profile.steps.back().frame, kFrames - 1);
  for (const Span& span : recording.runs[0].profile.spans)
    ASSERT_EQ(span.lane.text().starts_with("device 0 stream"), span.lane_kind == LaneKind::device);
  EXPECT_EQ(json::parse(run_phaselens({"report", folder_ / "run.phaselens", "--json"}).out), summary);
}

TEST_F(RecordSources, OpenCvsUMatIsCountedExactly) {
  record_beside_pocls_log({kDebiansPython, "-I", folder_.write("blur.py", R"(import cv2, hashlib, sys
video, digest = cv2.VideoCapture(sys.argv[1]), hashlib.md5()
while (frame := video.read()[1]) is not None:
    digest.update(cv2.GaussianBlur(cv2.cvtColor(cv2.UMat(frame), cv2.COLOR_BGR2GRAY), (5, 5), 0).get())
print(digest.hexdigest())
)"),
                           video_});
}

TEST_F(RecordSources, WhereLayersAreIgnoredTheDriversAreWrapped) {
  auto injection = std::make_unique<Injection>();
  injection->set("OPENCL_LAYERS", "");
  injection->wrap_opencl_drivers();
  ProgramRecorder recorder({sharpening_, {}, true}, std::move(injection));
  ASSERT_EQ(recorder.wait(std::chrono::minutes(5)).value().status, 0);
  EXPECT_EQ(recorder.take_output(), run(sharpening_).out);
  EXPECT_EQ(recorder.snapshot().facts.count(wire::Kind::kernel), 3 * kFrames);
}

TEST_F(RecordSources, OurOwnRunSeenFromOutsideHasItsOwnKernelTimes) {
  const json outside = record({built_program("phaselens"), "track", video_, "--grid", "8", "--method", "fast",
                               "--device", "opencl", "--summary", folder_ / "own.json"});
  const json own = json::parse(read_file(folder_ / "own.json"));
  // From outside, the launches that warm each kernel are seen too.
  for (const json& kernel : own["kernels"]) {
    const auto seen =
        std::ranges::find(outside["kernels"], kernel["name"], [](const json& each) { return each["name"]; });
    ASSERT_NE(seen, outside["kernels"].end());
    EXPECT_GE((*seen)["count"], kernel["count"]);
    EXPECT_GE((*seen)["total_ms"].get<double>(), kernel["total_ms"].get<double>() - 1e-3);
  }
  // Opening a clip decodes its first frame.
  EXPECT_EQ(outside["program"]["decoded_frames"], 1 + kFrames);
}

TEST_F(RecordSources, ARepeatedNvtxRangeMakesTheStepsUnlessToldOtherwise) {
  SKIP_WITHOUT_PYTHON_PACKAGES();
  const std::string sounding = folder_ / "sounding.mp4";
  ffmpeg("-i {} -f lavfi -i sine=d=2 -c:v copy {}", {video_, sounding});
  const std::vector<std::string> command{python(), folder_.write("batches.py", R"(import av, nvtx, sys, time
frames = (frame for frame in av.open(sys.argv[1]).decode() if isinstance(frame, av.VideoFrame))
for batch in range(4):
    with nvtx.annotate(f"batch {batch}", domain="mine"):
        for _ in range(3):
            next(frames)
            mark = nvtx.start_range("glance")
            nvtx.end_range(mark)
        time.sleep(0.05)
)"),
                                         sounding};
  EXPECT_EQ(record(command)["frames"], 4);
  EXPECT_TRUE(mentions(done_.err, {"Each \"batch\" range", "libav: 12 frames", "batches.py:9"}));
  EXPECT_EQ(record(command, {"--steps", "decode"})["frames"], kFrames);
  EXPECT_EQ(record(command, {"--steps", "range:glance"})["frames"], kFrames);
  record(command, {"--steps", "range:absent"});
  EXPECT_TRUE(mentions(done_.err, {"No range is called \"absent\""}));
}

TEST_F(RecordSources, ADataLoadersBatchesAreTimedAndMakeTheSteps) {
  std::filesystem::create_directories(folder_ / "torch/utils/data");
  folder_.write("torch/utils/data/dataloader.py",
                "import time\nclass _BaseDataLoaderIter:\n    def __next__(self): time.sleep(0.03)\n");
  const json summary = record({kDebiansPython, folder_.write("train.py", R"(import time
from torch.utils.data import dataloader
while dataloader._BaseDataLoaderIter.__next__.__name__ == "__next__": time.sleep(0.01)
for _ in range(6):
    next(dataloader._BaseDataLoaderIter())
    time.sleep(0.02)
)")});
  EXPECT_EQ(summary["frames"], 6);
  EXPECT_TRUE(mentions(done_.err, {"Preparing input", "train.py:5"}));
}

class RecordCupti : public RecordingPrograms {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(stub_)) GTEST_SKIP() << "built without CUDA 13's CUPTI";
  }

  // As the driver would start it.
  json record_with(const std::string& setting) {
    constexpr const char* kDriver = R"(import ctypes, os, sys
ctypes.CDLL(sys.argv[1])
print(ctypes.CDLL(os.environ['CUDA_INJECTION64_PATH']).InitializeInjection()))";
    return record({"env", setting, kDebiansPython, "-c", kDriver, stub_});
  }

  const std::string stub_ = built_program("../tests/libcupti.so.stub");
};

TEST_F(RecordCupti, RecordsFromARealTraceGiveThatTracesTotals) {
  SKIP_WITHOUT_REAL_DATA();
  const std::string trace =
      folder_.write("trace.sqlite", run({"zcat", real_data("traces/nsys_video_2xh100.sqlite.gz")}).out);
  const json expected = json::parse(run_phaselens({"report", trace, "--json"}).out);
  const json summary = record_with("CUPTI_STUB_TRACE=" + trace);
  EXPECT_EQ(summary["totals"]["kernel_count"], 3442);
  for (const auto& total : expected["totals"].items())
    EXPECT_NEAR(summary["totals"][total.key()].get<double>(), total.value().get<double>(), 1e-6)
        << total.key();
  EXPECT_EQ(summary["kernels"][0]["count"], expected["kernels"][0]["count"]);
  EXPECT_FALSE(summary["kernels"][0]["name"].get<std::string>().starts_with("_Z"));
  EXPECT_TRUE(mentions(done_.err, {"CUDA: 3442 kernels and 904 copies", "cudaStreamSynchronize"}));
}

TEST_F(RecordCupti, AnotherProfilerThatHoldsItIsNamedAndTheProgramGoesOn) {
  record_with("NOTHING=1");
  EXPECT_EQ(done_.out, "1\n");
  EXPECT_TRUE(mentions(done_.err, {"another profiler holds CUPTI"}));
}

}  // namespace
}  // namespace phaselens::test
