#include <fmt/core.h>

#include "core/media/depth_file.h"
#include "core/media/frame_index.h"
#include "core/media/png_writer.h"
#include "core/ops/depth/compute/depth_settings.h"
#include "core/sample/depth_scene.h"
#include "tests/bench/bench.h"
#include "tests/support/process.h"

namespace phaselens::bench {
namespace {

constexpr int kRounds = 21;

// One frame, with its profiling, once the buffers are there.
Work our_completion(const char* method, const Frame& frame, const Image<float>& sparse, ThreadPool& pool,
                    Recorder& recorder) {
  DepthJob job = depth_job(Settings(depth_spec()).set("method", method));
  job.reads_confidence = false;
  const std::shared_ptr<DepthCompleter> completer = make_cpu_depth_completer(job, pool, recorder);
  return [&, completer] { completer->launch(frame, sparse); };
}

void depth_completion() {
  const DepthScene scene({1242, 375});
  const bool is_real = test::has_real_data();
  const Frame frame =
      is_real ? read_first_frame(test::real_data("depth/kitti/image/d0001_f05_cam2.png")) : scene.frame;
  const Image<float> sparse =
      is_real ? read_depth_file(test::real_data("depth/kitti/sparse/d0001_f05_cam2.png"), 0).metres
              : scene.scan(4, 6);
  ThreadPool pool(1);
  Recorder recorder;
  const std::vector<double> times =
      race({our_completion("fast", frame, sparse, pool, recorder),
            our_completion("guided", frame, sparse, pool, recorder), yardstick()},
           kRounds);
  const auto print = [&](const char* method, double milliseconds, const char* target) {
    print_row(fmt::format("{}, {}, 1 thread", method, is_real ? "a KITTI frame" : "a made-up 1242x375 scan"),
              milliseconds, "yardstick", times[2], fmt::format("{:.3f} yardsticks", milliseconds / times[2]),
              target);
  };
  print("fast", times[0], "at most 0.028");
  print("guided", times[1], "at most 0.5");
}

const Benchmark kDepth("depth completion", depth_completion);

// Of the whole process, which reads a picture and its depth and writes the result.
std::string peak_memory(Size size, int sample_step) {
  const test::TempFolder folder;
  test::ffmpeg(
      fmt::format("-f lavfi -i testsrc2=s={}x{} -frames:v 1 -pix_fmt rgb24 {{}}", size.width, size.height),
      {folder / "picture.png"});
  Image<std::uint16_t> stored(size);
  for (int y = 0; y < size.height; y += sample_step) {
    for (int x = 0; x < size.width; x += sample_step) stored.view().at(x, y) = 500 + x / 2 + y;
  }
  const double bytes = test::peak_bytes(under_memory_cap(
      kSixGigabytes, {test::built_program("phaselens"), "depth", "--image", folder / "picture.png",
                      "--sparse", folder.write("sparse.png", encode_png(stored.view())), "--device", "cpu",
                      "--out", folder / "dense.png"}));
  return fmt::format("{:.0f} MB", bytes / 1e6);
}

const Benchmark kMemory("depth memory, guided, in 6 GB of address space", [] {
  print_note("peak for a 4K frame, a scan", peak_memory({3840, 2160}, 5) + " (target 600 MB)");
  print_note("the same, a dense map", peak_memory({3840, 2160}, 1) + " (target 600 MB)");
  print_note("peak for an 8K frame, a scan", peak_memory({7680, 4320}, 10));
});

}  // namespace
}  // namespace phaselens::bench
