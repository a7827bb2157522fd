// The program on the CUDA stand-in, with a stub of ONNX Runtime's GPU build. Each run is a new process.

#include <filesystem>
#include <set>

#include "core/base/text.h"
#include "tests/support/model_fixture.h"

namespace phaselens::test {
namespace {

namespace fs = std::filesystem;

// Each point moves right by its age, and down by the sum of the means of the frames that it has seen.
constexpr const char* kOnlineTracker =
    R"(step (float[1, 1, 8, 8, 3] video, float[1, 2, 2] places, int64[1, 2, 1] age, float[1, 2, 1] seen)
  => (float[1, 2, 1, 2] tracks, float[1, 2, 1] occlusion, int64[1, 2, 1] new_age, float[1, 2, 1] new_seen, float[1, 1, 8, 8, 3] spare)
  <int64[1] two = {2}, int64 one = {1}, float low = {-9}> {
  new_age = Add (age, one)
  mean = ReduceMean <keepdims = 0> (video)
  new_seen = Add (seen, mean)
  years = Cast <to = 1> (age)
  moved = Concat <axis = 2> (years, new_seen)
  now = Add (places, moved)
  tracks = Unsqueeze (now, two)
  occlusion = Sub (low, years)
  spare = Neg (video)
})";

constexpr const char* kEncoder =
    R"(encode (float[1, 1, 8, 8, 3] video, float[1, 2, 3] query_points) => (float[1, 2, 2] places) {
  t, y, x = Split <axis = 2> (query_points)
  places = Concat <axis = 2> (x, y)
})";

class CudaProvider : public WithNetworks {
 protected:
  using Arguments = std::vector<std::string>;
  using Copies = std::map<std::string, double>;

  // The stubs are laid out as pip leaves the real ones.
  void SetUp() override {
    WithNetworks::SetUp();
    if (IsSkipped()) return;
    if (!fs::exists(built_program("libonnx-gpu-stub.so")))
      GTEST_SKIP() << excuse_networks("no headers for the stub; see tests/onnx_gpu_stub/headers.sh");
    for (const fs::path& file : {library_, cudnn_}) fs::create_directories(file.parent_path());
    fs::copy_file(built_program("libonnx-gpu-stub.so"), library_);
    fs::copy_file(built_program("libcudnn-stub.so"), cudnn_);
  }

  Finished on_cuda(Arguments arguments, const std::string& streams = "late") const {
    arguments.insert(
        arguments.begin(),
        {"env", "-u", "PHASELENS_ONNXRUNTIME", "-u", "ONNXRUNTIME_ROOT", "XDG_CACHE_HOME=" + folder_.path(),
         "PHASELENS_STANDIN=" + streams + ",forward", built_program("phaselens-standin")});
    arguments.insert(arguments.end(), {"--device", "cuda", "--spans", spans_});
    const Finished done = run(arguments);
    EXPECT_EQ(done.status, 0) << done.err;
    return done;
  }

  // Gives the report. The command's last argument is its .npy or .csv output.
  std::string expect_same_as_cpu(const Arguments& arguments) const {
    const std::string& out = arguments.back();
    const auto numbers = [&] {
      if (out.ends_with(".npy")) return Array(out).values;
      const PlainCsv table(out);
      std::vector<float> values;
      for (std::size_t row = 0; row < table.rows.size(); ++row) {
        for (const char* column : {"x", "y", "visible"})
          values.push_back(static_cast<float>(table.number(row, column)));
      }
      return values;
    };
    succeed(arguments);
    const std::vector<float> expected = numbers();
    EXPECT_GT(std::set(expected.begin(), expected.end()).size(), 2);
    std::string report;
    for (const char* streams : {"early", "copies-first", "kernels-first", "late"}) {
      fs::remove(out);
      report = on_cuda(arguments, streams).out;
      EXPECT_TRUE(mentions(report, {"net.onnx ran on ONNX Runtime's CUDA provider"}));
      EXPECT_TRUE(std::ranges::equal(numbers(), expected, [](float a, float b) {
        return std::abs(a - b) < 2e-3;
      })) << streams;
    }
    return report;
  }

  // "lane, phase: name" of what follows the preprocessing in a step.
  std::multiset<std::string> spans_of(int step) const {
    const PlainCsv spans(spans_);
    std::multiset<std::string> found;
    for (std::size_t row = 0; row < spans.rows.size(); ++row) {
      if (spans.number(row, "step") != step || spans.text(row, "stage") != "model") continue;
      const bool is_on_device = spans.text(row, "lane") == "compute stream";
      found.insert(fmt::format("{} {}: {}", is_on_device ? "device" : "host", spans.text(row, "phase"),
                               spans.text(row, "name")));
    }
    return found;
  }

  // The bytes of each copy on a frame, but for the frame's own upload.
  Copies copies_on(int frame) const {
    const PlainCsv spans(spans_);
    Copies bytes;
    for (std::size_t row = 0; row < spans.rows.size(); ++row) {
      if (spans.number(row, "step") == frame && spans.text(row, "phase") == "transfer" &&
          spans.text(row, "stage") != "input")
        bytes[spans.text(row, "name")] += spans.number(row, "bytes");
    }
    return bytes;
  }

  std::string clip() { return greys({8, 8}, {10, 200, 90, 250, 30, 140}); }

  const fs::path packages_ = folder_ / "phaselens/onnxruntime-gpu";
  const fs::path library_ = packages_ / "onnxruntime/capi/libonnxruntime.so.1.24.0";
  const fs::path cudnn_ = packages_ / "nvidia/cudnn/lib/libcudnn.so.0";
  const std::string spans_ = folder_ / "spans.csv";
};

TEST_F(CudaProvider, TheFirstSessionOfAProcessGetsItAndOnlyScoresComeBack) {
  const std::string report = expect_same_as_cpu(
      {"model", model(kChannelMeans, R"({"size": 8})"), clip(), "--crop", "none", "--out", out_});
  // The stub leaves every node to the CPU.
  EXPECT_TRUE(mentions(report, {"1 node fell back to the CPU", "ReduceMean"}));
  EXPECT_EQ(spans_of(3),
            (std::multiset<std::string>{"host host: launch CUDA provider: net.onnx",
                                        "device kernel: CUDA provider: net.onnx", "host host: start copy",
                                        "device transfer: download scores"}));
  EXPECT_EQ(copies_on(3), (Copies{{"download scores", 12}}));
  EXPECT_EQ(spans_of(0).count("host setup: first run"), 1);
  EXPECT_EQ(spans_of(0).count("device kernel: CUDA provider: net.onnx"), 1);
}

TEST_F(CudaProvider, TheHostLaunchesThenWaitsWhileTheKernelsRun) {
  on_cuda({"model", model(kChannelMeans, R"({"size": 8})"), clip()});
  const PlainCsv spans(spans_);
  std::map<std::string, std::pair<double, double>> latest;
  for (std::size_t row = 0; row < spans.rows.size(); ++row) {
    const double start = spans.number(row, "start_ms");
    if (auto& known = latest[spans.text(row, "name")]; spans.number(row, "step") == 3)
      known = std::max(known, {start, start + spans.number(row, "duration_ms")});
  }
  // A late stream does nothing until it is waited for.
  const auto wait = latest.at("wait for device");
  EXPECT_LE(latest.at("launch CUDA provider: net.onnx").second, wait.first + 0.002);
  EXPECT_GT(latest.at("CUDA provider: net.onnx").second, wait.first);
}

TEST_F(CudaProvider, InputsGoUpInTheirOwnTypesAndUnreadOutputsStay) {
  const std::string net = model(R"(mix (float16[5] halves, int64[3] tokens, float[7] sizes_on_host)
    => (float16[5] same, int64[3] negated, float[7] waves) {
    same = Identity (halves)
    negated = Neg (tokens)
    waves = Sin (sizes_on_host)
  })");
  on_cuda({"model", net, greys({8, 8}, std::vector<float>(320, 0))});
  EXPECT_EQ(copies_on(3), (Copies{{"upload halves", 10}, {"upload tokens", 24}}));
  EXPECT_EQ(spans_of(255).count("host sync: run and wait"), 1);
}

TEST_F(CudaProvider, ADenseMapComesBackOnlyToBeWrittenOrShown) {
  const std::string net = model(R"(bytes (uint8[1, 3, 4, 4] image) => (float16[1, 3, 4, 4] levels) {
    levels = Cast <to = 10> (image)
  })");
  expect_same_as_cpu({"model", net, clip(), "--out", out_});
  EXPECT_EQ(copies_on(3).at("download levels"), 96);
  on_cuda({"model", net, clip()});
  EXPECT_FALSE(copies_on(3).contains("download levels"));
}

TEST_F(CudaProvider, ServesANetworkThatFeedsAnotherStage) {
  const std::string net = model(kHalvedChannels);
  const std::string image = picture({12, 8}, [](int x, int y) {
    return Rgb{static_cast<std::uint8_t>(20 * x), static_cast<std::uint8_t>(30 * y), 100};
  });
  expect_same_as_cpu({"filter", image, "--method", "lattice", "--values", net, "--out", out_});
  expect_same_as_cpu({"sparse", image, "--mask", net, "--width", "2", "--depth", "1", "--out", out_});
}

TEST_F(CudaProvider, AnExportThatIsNotTimedDrawsTheSame) {
  const Arguments command{"model", model(kHalvedChannels),
                          picture({32, 32},
                                  [](int x, int y) {
                                    return Rgb{static_cast<std::uint8_t>(x < 16 ? 255 : 0),
                                               static_cast<std::uint8_t>(y < 16 ? 200 : 0), 100};
                                  }),
                          "--render", folder_ / "drawn.mp4"};
  succeed(command);
  const std::string expected = read_file(command.back());
  fs::remove(command.back());
  on_cuda(command);
  EXPECT_TRUE(read_file(command.back()) == expected);
}

TEST_F(CudaProvider, AnOnlineTrackersStateAndFeaturesStayOnTheDevice) {
  model(kEncoder, {}, "net_encoder");
  // The last point joins a chunk that has begun.
  const std::string queries =
      folder_.write("queries.csv", "id,frame,x,y\n0,0,1,2\n1,0,3,1\n2,0,2,5\n3,2,4,4\n");
  expect_same_as_cpu({"track", clip(), "--model", model(kOnlineTracker), "--queries", queries, "--out",
                      folder_ / "tracks.csv"});
  for (const int frame : {1, 3, 4, 5})
    EXPECT_EQ(copies_on(frame), (Copies{{"download tracks", 2 * 16}, {"download occlusion", 2 * 8}}))
        << frame;
}

TEST_F(CudaProvider, AnOfflineTrackersChunksShareOneUploadOfTheVideo) {
  expect_same_as_cpu({"track", clip(), "--model", model(kDriftingTracker), "--grid", "2", "--chunk", "2",
                      "--out", folder_ / "tracks.csv"});
  EXPECT_EQ(copies_on(5).at("upload video"), 6 * 32 * 64 * 3 * 4);
  EXPECT_EQ(copies_on(5).at("upload query_points"), 2 * 24);
}

TEST_F(CudaProvider, AMissingLibraryOrACpuOnlyBuildIsNamedWithWhatToInstall) {
  const Arguments command{"model", model(kChannelMeans, R"({"size": 8})"), clip(), "--out", out_};
  succeed(command);
  const std::vector<float> expected = Array(out_).values;
  const auto expect_fallback = [&](std::string_view cause) {
    const Finished done = on_cuda(command);
    EXPECT_TRUE(mentions(done.out, {"net.onnx ran on ONNX Runtime's CPU provider"}));
    EXPECT_TRUE(mentions(done.err,
                         {"without the CUDA provider", cause, "cuDNN 9", "phaselens models runtime --gpu"}));
    EXPECT_NEAR(Array(out_).values.back(), expected.back(), 1e-3);
  };
  fs::remove(cudnn_);
  expect_fallback("libcudnn.so.0 is missing");
  const fs::path cpu_build(trim(run({source_file("packaging/onnx_runtime.sh"), "--find"}).out));
  if (fs::exists(cpu_build.parent_path() / "libonnxruntime_providers_cuda.so")) return;
  fs::resize_file(library_, 0);
  expect_fallback("taken because " + library_.string());
  fs::remove_all(packages_);
  expect_fallback("is a CPU-only build of ONNX Runtime. ");
}

}  // namespace
}  // namespace phaselens::test
