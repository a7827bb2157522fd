#include <fmt/core.h>

#include "core/base/text.h"
#include "tests/bench/bench.h"
#include "tests/support/process.h"

namespace phaselens::bench {
namespace {

// Two frames, each a photograph repeated at its own resolution, so that the detail is a photograph's.
void write_mosaics(const test::TempFolder& folder, int width, int height) {
  test::ffmpeg(
      fmt::format("-loop 1 -i {{}} -vf tile=14x12,crop={}:{}:7*n:0 -frames:v 2 -q:v 1 {{}}", width, height),
      {test::real_data("media/photo_coffee.png"), folder / "%d.jpg"});
}

std::string memory_of_lattice(const test::TempFolder& frames) {
  const test::TempFolder out;
  const test::Finished finished = test::run(
      under_memory_cap(4 << 20, {test::built_program("phaselens"), "filter", frames.path(), "--method",
                                 "lattice", "--device", "opencl", "--spans", out / "spans.csv"}));
  if (finished.status != 0) return fmt::format("failed with status {}: {}", finished.status, finished.err);
  const test::PlainCsv spans(out / "spans.csv");
  double allocated = 0;
  double cleared = 0;
  for (std::size_t row = 0; row < spans.rows.size(); ++row) {
    const std::string& name = spans.text(row, "name");
    if (name == "allocate") allocated += spans.number(row, "bytes");
    if (spans.number(row, "step") == 1 && (name == "lattice_prepare_clear" || name == "lattice_compute_zero"))
      cleared += spans.number(row, "bytes");
  }
  return fmt::format("{} allocated; {} cleared in a warm frame", format_bytes(allocated),
                     format_bytes(cleared));
}

// Of the whole process, which reads a picture and writes the result.
std::string peak_on_cpu(const test::TempFolder& frames) {
  const test::TempFolder out;
  return format_bytes(test::peak_bytes(under_memory_cap(
      kSixGigabytes, {test::built_program("phaselens"), "filter", frames / "1.jpg", "--method", "lattice",
                      "--device", "cpu", "--out", out / "filtered.png"})));
}

bool has_photograph() {
  if (!test::has_real_data()) print_note("not measured", "it needs a photograph from PHASELENS_TEST_DATA");
  return test::has_real_data();
}

const Benchmark kCpuMemory("filter lattice memory on cpu, in 6 GB of address space", [] {
  if (!has_photograph()) return;
  for (const int scale : {2, 4}) {
    const test::TempFolder frames;
    write_mosaics(frames, 1920 * scale, 1080 * scale);
    print_note(fmt::format("peak for {}x{}", 1920 * scale, 1080 * scale),
               peak_on_cpu(frames) + (scale == 2 ? " (target 600 MB)" : ""));
  }
});

const Benchmark kMemory("filter lattice on opencl, in 4 GB of address space", [] {
  if (!has_photograph()) return;
  for (const int scale : {1, 2}) {
    const test::TempFolder frames;
    write_mosaics(frames, 1920 * scale, 1080 * scale);
    print_note(fmt::format("{}x{}", 1920 * scale, 1080 * scale), memory_of_lattice(frames));
  }
});

}  // namespace
}  // namespace phaselens::bench
