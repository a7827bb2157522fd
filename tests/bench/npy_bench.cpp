#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <numeric>

#include "core/formats/npy.h"
#include "core/media/clip.h"
#include "tests/bench/bench.h"
#include "tests/support/files.h"

namespace phaselens::bench {
namespace {

const Benchmark kNpy("npy, a 36 MB float32 item", [] {
  constexpr std::size_t kItems = 4;
  const test::TempFolder folder;
  std::vector<float> item(std::size_t{32} * 400 * 704);
  std::iota(item.begin(), item.end(), 0.0F);
  const std::size_t bytes = item.size() * sizeof(float);
  {
    std::ofstream file(folder / "batch.npy", std::ios::binary);
    file << npy_header({kItems, 32, 400, 704});
    for (std::size_t i = 0; i < kItems; ++i)
      file.write(reinterpret_cast<const char*>(item.data()), static_cast<std::streamsize>(bytes));
  }
  const auto clip = open_clip(folder / "batch.npy");
  const auto reader = clip->make_reader(1);
  std::vector<float> copy(item.size());
  std::size_t reads = 0;
  const auto ms = race({[&] { reader->read(static_cast<int>(reads++ % kItems), {}); },
                        [&] { std::memcpy(copy.data(), item.data(), bytes); }},
                       41);
  print_row("reading it as a frame, from the page cache", ms[0], "memcpy", ms[1],
            fmt::format("{:.2f}x its time", ms[0] / ms[1]), "at most 2x");
});

}  // namespace
}  // namespace phaselens::bench
