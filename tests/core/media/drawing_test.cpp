#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/media/color_maps.h"
#include "core/media/resize.h"
#include "core/run/frame_result.h"

namespace phaselens {
namespace {

using Floats = std::vector<float>;

Floats resized(const Floats& row, int width, Interpolation interpolation) {
  Image<float> to({width, 1});
  resize_image({row.data(), static_cast<int>(row.size()), 1, std::ssize(row) * 4}, to.view(), interpolation);
  return to.pixels();
}

TEST(ColorMaps, RunFromEndToEndAndClamp) {
  EXPECT_EQ(map_color(ColorMap::heat, NAN), (Rgb{0, 0, 4}));
  EXPECT_EQ(map_color(ColorMap::heat, 2), (Rgb{252, 255, 164}));
  EXPECT_EQ(map_color(ColorMap::spectrum, 0), (Rgb{122, 4, 3}));
  EXPECT_EQ(map_color(ColorMap::spectrum, 1), (Rgb{48, 18, 59}));
  EXPECT_EQ(map_color(ColorMap::diverging, -1), (Rgb{150, 220, 255}));
  EXPECT_EQ(map_color(ColorMap::diverging, 0.5F), (Rgb{20, 20, 24}));
  EXPECT_EQ(map_color(ColorMap::diverging, 0.75F), (Rgb{200, 70, 30}));
}

TEST(Resize, KeepsPixelCentresInPlace) {
  EXPECT_EQ(resized({0, 4}, 4, Interpolation::linear), (Floats{0, 1, 3, 4}));
  EXPECT_EQ(resized({7, 8, 9}, 7, Interpolation::nearest), (Floats{7, 7, 8, 8, 8, 9, 9}));
  EXPECT_EQ(resized({0, 0, 0, 8, 1, 1, 1, 1}, 2, Interpolation::area), (Floats{2, 1}));
  EXPECT_EQ(resized(Floats(32768, 5), 3, Interpolation::nearest), (Floats{5, 5, 5}));
}

TEST(Resize, StartsNoThread) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const auto before = threads();
  const Image<float> small({64, 64});
  Image<float> large({1024, 1024});
  resize_image(small.view(), large.view(), Interpolation::linear);
  EXPECT_LE(threads(), before);
}

TEST(Ranking, IsWrittenInItsCornerOfAnyPicture) {
  const FrameResult result{
      .ranking = {{"crème brûlée, with a name that is far too long", 0.5F, {255, 0, 0}}}};
  Image<Rgb> picture({640, 480});
  draw_result(picture.view(), result);
  const auto top = picture.pixels().begin();
  const auto below = top + std::ptrdiff_t{640} * 40;
  EXPECT_GT(std::count_if(top, below, [](Rgb pixel) { return pixel.g > 128; }), 200);
  EXPECT_GT(std::count(top, below, Rgb{255, 0, 0}), 100);
  EXPECT_TRUE(std::all_of(below, picture.pixels().end(), [](Rgb pixel) { return pixel == Rgb{}; }));
  Image<Rgb> dot({1, 1});
  EXPECT_NO_THROW(draw_result(dot.view(), result));
}

}  // namespace
}  // namespace phaselens
