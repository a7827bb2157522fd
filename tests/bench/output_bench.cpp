#include <fmt/core.h>

#include "core/base/error.h"
#include "tests/bench/bench.h"
#include "tests/support/process.h"

namespace phaselens::bench {
namespace {

void write_a_folder_again() {
  const test::TempFolder pictures;
  const test::TempFolder results;
  test::ffmpeg("-f lavfi -i testsrc=s=32x32 -frames:v 1000 {}", {pictures / "%04d.png"});
  for (const std::string command : {"decode", "filter"}) {
    const auto write_to = [&](const std::string& name) {
      const test::Finished done =
          test::run_phaselens({command, pictures.path(), "--device", "cpu", "--out", results / name});
      if (done.status != 0) throw Error(done.err);
    };
    int fresh = 0;
    const std::vector<double> ms =
        race({[&] { write_to(command); }, [&] { write_to(command + std::to_string(++fresh)); }}, 3);
    print_row(command + ", same folder", ms[0], "a new folder", ms[1],
              fmt::format("{:.2f}x its time", ms[0] / ms[1]), "2x");
  }
}

const Benchmark kAgain("output: the results of 1,000 tiny pictures, written again", write_a_folder_again);

}  // namespace
}  // namespace phaselens::bench
