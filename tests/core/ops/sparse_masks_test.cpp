#include <gtest/gtest.h>

#include <utility>

#include "core/media/png_writer.h"
#include "core/ops/sparse/task/mask_source.h"
#include "tests/support/process.h"

namespace phaselens {
namespace {

const ClipInfo kInput{"input", {48, 32}, 2};

// A square of 6x6 on black.
std::string write_square(const test::TempFolder& folder, std::string_view name, int left, Rgb color) {
  Image<Rgb> picture(kInput.size);
  for (int y = 5; y < 11; ++y) std::fill_n(&picture.view().at(left, y), 6, color);
  return folder.write(name, encode_png(std::as_const(picture).view()));
}

std::ptrdiff_t marked_pixels(MaskLevels mask) { return std::ssize(mask) - std::ranges::count(mask, 0); }

TEST(PictureMasks, CompressedOnesMarkOnlyWhatTheOriginalDoes) {
  const test::TempFolder folder;
  const std::string original = write_square(folder, "mask.png", 5, {255, 255, 255});
  test::ffmpeg("-i {} -q:v 3 {}", {original, folder / "mask.jpg"});
  test::ffmpeg("-loop 1 -i {} -frames:v 2 -pix_fmt yuv420p {}", {original, folder / "mask.mp4"});
  for (const char* name : {"mask.png", "mask.jpg", "mask.mp4"})
    EXPECT_EQ(marked_pixels(open_mask(folder / name, kInput, {})->at(1)), 36) << name;
}

TEST(PictureMasks, AFolderGivesEachFrameItsOwnAndTheFaintestLabelCounts) {
  const test::TempFolder folder;
  write_square(folder, "9.png", 0, {0, 0, 1});
  write_square(folder, "10.png", 20, {255, 0, 0});
  const auto masks = open_mask(folder.path(), kInput, {});
  EXPECT_EQ(masks->files().size(), 2U);
  EXPECT_GT(masks->at(0)[5 * 48], 0);
  EXPECT_EQ(masks->at(1)[5 * 48 + 20], portable::kMaskOne);
  EXPECT_EQ(marked_pixels(masks->at(1)), 36);
}

}  // namespace
}  // namespace phaselens
