#include "core/formats/npy.h"

#include <numeric>

#include "tests/support/expect_error.h"
#include "tests/support/files.h"

namespace phaselens {
namespace {

// 0, 1, 2 and on.
std::string counting_array(std::size_t count) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), 0.0F);
  return npy_header({count}).append(reinterpret_cast<const char*>(values.data()), count * sizeof(float));
}

TEST(NpyFile, ReadsAnyStretchFromAFileOrFromBytes) {
  const test::TempFolder folder;
  const std::string bytes = counting_array(50'000);
  std::vector<float> expected(40'000);
  std::iota(expected.begin(), expected.end(), 10'000.0F);
  for (const NpyFile& file : {NpyFile(folder.write("a.npy", bytes)), NpyFile("a.npz", bytes)}) {
    std::vector<float> values(expected.size());
    file.read(10'000, values);
    EXPECT_TRUE(values == expected);
  }
}

TEST(NpyFile, SaysWhenItHasBeenSavedOver) {
  const test::TempFolder folder;
  for (const std::size_t new_count : {10, 60'000}) {
    const NpyFile file(folder.write("a.npy", counting_array(50'000)));
    folder.write("a.npy", counting_array(new_count));
    std::vector<float> values(10);
    EXPECT_TRUE(test::fails_with([&] { file.read(40'000, values); }, {"a.npy", "has changed"}));
  }
}

}  // namespace
}  // namespace phaselens
