#include <fmt/core.h>

#include <deque>

#include "core/base/thread_pool.h"
#include "core/media/texture_clip.h"
#include "tests/bench/bench.h"
#include "tests/support/process.h"

namespace phaselens::bench {
namespace {

constexpr int kPairs = 20;

struct Tally {
  int failed_pairs = 0;
  int contended_runs = 0;
};

// Each run is a process of its own, as in a CI job.
Tally compare_pairs(const test::TempFolder& folder, const std::string& clip, const char* second_grid) {
  Tally tally;
  for (int pair = 0; pair < kPairs; ++pair) {
    for (const auto& [name, grid] : {std::pair{"a.phaselens", "50"}, {"b.phaselens", second_grid}}) {
      test::run_phaselens({"track", clip, "--grid", grid, "--method", "fast", "--device", "cpu", "--record",
                           folder / name, "--summary", folder / "summary.json"});
      tally.contended_runs +=
          test::read_file(folder / "summary.json").find("\"contended\"") != std::string::npos ? 1 : 0;
    }
    tally.failed_pairs += test::run_phaselens({"compare", folder / "a.phaselens", folder / "b.phaselens",
                                               "--fail-slower", "10"})
                              .status;
  }
  return tally;
}

const Benchmark kContention("contention, compare --fail-slower 10 on 20 pairs of runs", [] {
  const test::TempFolder folder;
  const std::string clip = write_clip(folder / "clip.mp4", {{640, 480}, 0.3F, 0.2F}, 48);
  const auto print = [&](const char* what, const char* second_grid) {
    const auto [failed, contended] = compare_pairs(folder, clip, second_grid);
    print_note(what,
               fmt::format("{} pairs failed; {} of {} runs said contended", failed, contended, 2 * kPairs));
  };
  print("quiet, identical", "50");
  print("quiet, a quarter more points", "56");
  std::deque<test::Process> load;
  for (int rival = 0; rival < 2 * available_cores(); ++rival)
    load.emplace_back(std::vector<std::string>{"sh", "-c", "while :; do :; done"});
  print("all cores loaded, identical (at most 1)", "50");
});

}  // namespace
}  // namespace phaselens::bench
