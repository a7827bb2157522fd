#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/thread_pool.h"
#include "core/formats/recording/recording.h"
#include "core/media/sample_files.h"
#include "core/profile/summary.h"
#include "tests/bench/bench.h"
#include "tests/support/networks.h"
#include "tests/support/process.h"

namespace phaselens::bench {
namespace {

constexpr int kTurns = 5;

// Decoding is in series, so that it leaves the operator both cores.
double warm_kernel_ms(std::vector<std::string> command, int threads) {
  const test::TempFolder folder;
  const std::string path = folder / "run.phaselens";
  command.insert(command.end(), {"--device", "cpu", "--threads", std::to_string(threads), "--prefetch", "0",
                                 "--warmup", "2", "--record", path});
  if (const test::Finished run = test::run_phaselens(command); run.status != 0) throw Error(run.err);
  const Recording recording = open_recording(path);
  return Analysis(recording.runs.at(recording.main_run()).profile).summary().steady.phases_ms[Phase::kernel];
}

void print_scaling(const std::string& what, const std::vector<std::string>& command) {
  std::array<std::vector<double>, 2> times;
  for (int turn = 0; turn < 2 * kTurns; ++turn)
    times[turn % 2].push_back(warm_kernel_ms(command, turn % 2 + 1));
  const double one = describe(times[0]).median;
  const double two = describe(times[1]).median;
  print_row(what, two, "one thread", one, fmt::format("{:.2f}x", one / two), "1.7x");
}

void scale_operators() {
  if (available_cores() < 2) {
    print_note("not measured", "it needs two cores");
    return;
  }
  const test::TempFolder folder;
  const SampleFiles files = write_sample(folder / "scene", {.scene = {{1280, 720}, 12}});
  // Uncompressed, since a decoder's own threads would work ahead.
  const std::string video = folder / "video.y4m";
  test::ffmpeg("-i {} {}", {files.video, video});

  print_scaling("track fast, 1024 points",
                {"track", video, "--grid", "32", "--method", "fast", "--repeat", "4"});
  print_scaling("track robust, 256 points", {"track", video, "--grid", "16", "--method", "robust"});
  for (const std::string method : {"bilateral", "lattice"})
    print_scaling("filter " + method, {"filter", video, "--method", method});
  print_scaling("filter lattice, sigmas 100 and 15",
                {"filter", video, "--method", "lattice", "--sigma-space", "100", "--sigma-color", "15"});
  for (const std::string method : {"fast", "guided"})
    print_scaling("depth " + method,
                  {"depth", "--image", video, "--sparse", files.sparse_depth, "--method", method});
  print_scaling("sparse, on what moves", {"sparse", video, "--repeat", "2"});
  print_scaling("preprocess, one crop of 224", {"preprocess", video, "--repeat", "16"});
  print_scaling("preprocess, the whole picture",
                {"preprocess", video, "--size", "720", "--crop", "none", "--repeat", "4"});
  if (test::why_no_pretrained("resnet18").empty())
    print_scaling("model resnet18", {"model", "resnet18", video});
  if (test::why_no_pretrained("dinov2-small").empty())
    print_scaling("track features",
                  {"track", video, "--grid", "8", "--method", "features", "--frames", "0:4"});
}

const Benchmark kThreads("threads, two against one: kernel time of a warm 720p frame", scale_operators);

}  // namespace
}  // namespace phaselens::bench
