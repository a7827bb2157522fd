#include <fmt/core.h>

#include "app/operators.h"
#include "core/base/error.h"
#include "core/formats/recording/recording.h"
#include "core/media/sample_files.h"
#include "tests/bench/bench.h"
#include "tests/support/frame_counts.h"
#include "tests/support/process.h"

// What can be counted on any device with queues, and bounds the speed on a card.

namespace phaselens::bench {
namespace {

std::string queue_device() {
  for (const DeviceInfo& device : machine_devices().list()) {
    if (device.available && device.has_queues()) return device.id;
  }
  return {};
}

std::string columns(const auto&... cells) { return fmt::format("{:>12}{:>12}{:>12}{:>10}{:>12}", cells...); }

void print_counts(const std::string& what, const std::string& device, std::vector<std::string> command) {
  const test::TempFolder folder;
  const std::string path = folder / "run.phaselens";
  // A tracker's first frame places its points, and its second has no earlier motion to go by.
  command.insert(command.end(), {"--device", device, "--warmup", "2", "--record", path});
  if (const test::Finished run = test::run_phaselens(command); run.status != 0) throw Error(run.err);
  const Recording recording = open_recording(path);
  const test::FrameCounts counts =
      test::count_per_warm_frame(recording.runs.at(recording.main_run()).profile);
  const auto megabytes = [](double bytes) { return fmt::format("{:.3f}", bytes / 1e6); };
  std::string line =
      columns(megabytes(counts.kernel_bytes), megabytes(counts.uploaded), megabytes(counts.downloaded),
              fmt::format("{:.3g}", counts.launches), fmt::format("{:.3g}", counts.host_waits));
  if (counts.launches_without_bytes > 0)
    line += fmt::format("  no bytes are declared by {:.3g} of the launches", counts.launches_without_bytes);
  print_note(what, line);
}

void count_frames() {
  const std::string device = queue_device();
  if (device.empty()) throw Error("Counting needs a cuda or an opencl device.");
  const test::TempFolder folder;
  const SampleFiles files = write_sample(folder.path(), {.scene = {{1920, 1080}, 4}});
  const auto count = [&](const std::string& what, const std::vector<std::string>& command) {
    print_counts(what, device, command);
  };
  print_note("on " + device, columns("Device MB", "MB up", "MB down", "Launches", "Host waits"));
  for (const std::string method : {"fast", "robust"})
    count("track " + method + ", 24 points",
          {"track", files.video, "--queries", files.queries, "--method", method});
  for (const std::string method : {"bilateral", "lattice"})
    count("filter " + method, {"filter", files.video, "--method", method});
  for (const std::string method : {"fast", "guided"}) {
    count("depth " + method,
          {"depth", "--image", files.video, "--sparse", files.sparse_depth, "--method", method});
    if (!test::has_real_data()) continue;
    count("depth " + method + ", a KITTI frame",
          {"depth", "--image", test::real_data("depth/kitti/image/d0001_f05_cam2.png"), "--sparse",
           test::real_data("depth/kitti/sparse/d0001_f05_cam2.png"), "--method", method, "--repeat", "4"});
  }
  for (const std::string fusion : {"fused", "steps"})
    count("sparse " + fusion + ", on what moves", {"sparse", files.video, "--fusion", fusion});
  for (const std::string fusion : {"fused", "steps"})
    count("preprocess " + fusion, {"preprocess", files.video, "--fusion", fusion});
}

const Benchmark kCounts("counts for a warm frame of the built-in scene at 1080p", count_frames);

}  // namespace
}  // namespace phaselens::bench
