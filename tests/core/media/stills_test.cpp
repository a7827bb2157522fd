#include <filesystem>
#include <numeric>

#include "core/base/simd.h"
#include "core/formats/npy.h"
#include "core/media/clip.h"
#include "core/media/png_writer.h"
#include "core/media/rgb_converter.h"
#include "tests/support/expect_error.h"
#include "tests/support/pictures.h"
#include "tests/support/process.h"

namespace phaselens {
namespace {

using namespace std::string_literals;

class Stills : public testing::Test {
 protected:
  // Saves what the Python expression gives, with NumPy itself. `images` is [2, 3, 5, 6], counting up.
  std::string save(const std::string& expression) const {
    const std::string path = folder_ / "array.npy";
    const test::Finished saved = test::run(
        {"/usr/bin/python3", "-c",
         "import numpy as np, sys; images = np.arange(180).reshape(2, 3, 5, 6); np.save(sys.argv[1], " +
             expression + ')',
         path});
    EXPECT_EQ(saved.err, "");
    return path;
  }

  Rgb pixel(const Clip& clip, int frame, int x, int y) {
    return converter_.to_rgb(clip.make_reader(1)->read(frame, {})).at(x, y);
  }

  static std::string flat_png(Size size, std::uint8_t red) {
    Image<Rgb> picture(size);
    std::fill_n(picture.view().data, size.area(), Rgb{red, 7, 9});
    return encode_png(picture.view());
  }

  const test::TempFolder folder_;
  RgbConverter converter_;
};

TEST_F(Stills, EveryExifOrientationIsUprightInJpegAndPng) {
  // Stored 48x32, with a red top-left corner. Each entry is where that corner must end up.
  const std::array<std::pair<int, int>, 8> corners{
      {{0, 0}, {47, 0}, {47, 31}, {0, 31}, {0, 0}, {31, 0}, {31, 47}, {0, 47}}};
  for (const char* name : {"plain.jpg", "plain.png"}) {
    test::ffmpeg("-f lavfi -i color=black:s=48x32,drawbox=0:0:16:16:red:fill -frames:v 1 {}",
                 {folder_ / name});
  }
  for (int value = 1; value <= 8; ++value) {
    const std::string exif =
        "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + static_cast<char>(value) + "\0\0\0\0\0\0"s;
    const std::string jpeg =
        test::read_file(folder_ / "plain.jpg").insert(2, "\xFF\xE1\0\x22"s + "Exif\0\0"s + exif);
    const std::string png =
        test::read_file(folder_ / "plain.png").insert(33, "\0\0\0\x1A"s + "eXIf" + exif + "CRC.");
    for (const std::string& path : {folder_.write("turned.jpg", jpeg), folder_.write("turned.png", png)}) {
      const auto clip = open_clip(path);
      ASSERT_EQ(clip->info().size, (value < 5 ? Size{48, 32} : Size{32, 48})) << path << value;
      EXPECT_GT(pixel(*clip, 0, corners[value - 1].first, corners[value - 1].second).r, 200) << path << value;
    }
  }
}

TEST_F(Stills, CommonKindsOfImageGiveFfmpegsPicture) {
  for (const auto& [name, format] : {std::pair{"a.png", "rgba"},
                                     {"b.png", "gray16be"},
                                     {"c.png", "pal8"},
                                     {"d.png", "monob"},
                                     {"e.png", "ya8"},
                                     {"f.tiff", "rgb48le"},
                                     {"g.bmp", "bgr24"},
                                     {"h.webp", "yuv420p"},
                                     {"i.pgm", "gray"},
                                     {"j.jpg", "yuvj444p"}}) {
    test::ffmpeg("-f lavfi -i testsrc=s=75x51 -frames:v 1 -pix_fmt "s + format + " {}", {folder_ / name});
    const auto clip = open_clip(folder_ / name);
    EXPECT_EQ(clip->info().frames, 1);
    EXPECT_LT(test::mean_difference(converter_.to_rgb(clip->make_reader(1)->read(0, {})),
                                    test::as_ffmpeg_shows(folder_ / name, {75, 51}, 1).at(0).view()),
              1)
        << name;
  }
}

TEST_F(Stills, AFolderIsReadInNaturalOrder) {
  EXPECT_TRUE(test::fails_with([&] { open_clip(folder_.path()); }, {"no images"}));
  std::uint8_t red = 0;
  for (const char* name : {"img1.png", "IMG2.PNG", "img009.png", "img10.png", "img10b.png"})
    folder_.write(name, flat_png({4, 3}, red++));
  folder_.write("notes.txt", "not an image");
  folder_.write("._img1.png", "a resource fork");
  const auto clip = open_clip(folder_.path());
  ASSERT_EQ(clip->info().frames, 5);
  for (std::uint8_t frame = 0; frame < 5; ++frame) EXPECT_EQ(pixel(*clip, frame, 3, 2), (Rgb{frame, 7, 9}));

  folder_.write("img11.png", flat_png({5, 3}, 0));
  EXPECT_EQ(test::run_phaselens({"decode", folder_.path()}).status, 0);
  EXPECT_TRUE(
      test::mentions(test::run_phaselens({"preprocess", folder_.path()}).err, {"img11.png", "5x3", "4x3"}));
}

TEST_F(Stills, DecodeWritesNumberedFramesButNotOverItsInput) {
  folder_.write("000001.png", flat_png({4, 3}, 1));
  folder_.write("000002.png", flat_png({4, 3}, 2));
  const test::TempFolder out;
  ASSERT_EQ(test::run_phaselens({"decode", folder_.path(), "--out", out.path()}).status, 0);
  EXPECT_EQ(out.names(), (std::vector<std::string>{"000000.png", "000001.png"}));
  EXPECT_EQ(pixel(*open_clip(out.path()), 1, 0, 0), (Rgb{2, 7, 9}));
  EXPECT_EQ(test::run_phaselens({"decode", folder_.path(), "--out", folder_.path()}).status, 1);
  EXPECT_EQ(folder_.names().size(), 2U);
}

TEST_F(Stills, NpyBatchesOfAnyTypeOrderAndLayoutAreFrames) {
  for (const char* array :
       {"images.astype('f4')", "images.astype('f2')", "images.astype('>f8')", "images.astype('u1')", "images",
        "np.asfortranarray(images.astype('f4'))", "images.transpose(0, 2, 3, 1).astype('u1')"}) {
    const auto clip = open_clip(save(array));
    ASSERT_EQ(clip->info().frames, 2) << array;
    ASSERT_EQ(clip->info().size, (Size{6, 5})) << array;
    EXPECT_EQ(pixel(*clip, 1, 4, 2), (Rgb{106, 136, 166})) << array;
    EXPECT_TRUE(clip->warnings().empty());
  }
  EXPECT_EQ(pixel(*open_clip(save("images[1, 0]")), 0, 4, 2), (Rgb{106, 106, 106}));
}

TEST_F(Stills, NpyItemsKeepTheirValuesWhileOthersAreRead) {
  // Longer than one piece of any way of reading, and no multiple of it.
  constexpr int kItemValues = 3 * 101 * 89;
  const std::string counting = "np.arange(4 * 3 * 101 * 89).reshape(4, 3, 101, 89)";
  for (const char* form :
       {".astype('f4')", ".astype('>f4')", ".astype('>i4', order='F')", ".astype('f4', order='F')",
        ".transpose(0, 2, 3, 1).astype('f4', order='C')", ".transpose(0, 2, 3, 1).astype('f8', order='F')"}) {
    auto clip = open_clip(save(counting + form));
    std::vector<Frame> kept;
    for (const int index : {3, 0, 2, 1}) {
      clip->make_reader(1)->read(3 - index, {});
      kept.push_back(clip->make_reader(1)->read(index, {}));
    }
    clip.reset();
    for (const Frame& frame : kept) {
      std::vector<float> expected(kItemValues);
      std::iota(expected.begin(), expected.end(), static_cast<float>(frame.index * kItemValues));
      EXPECT_TRUE(std::equal(expected.begin(), expected.end(), frame.tensor)) << form << frame.index;
    }
  }
}

TEST_F(Stills, NpyTensorsShowTheirFirstChannelStretchedAndNanAsBlack) {
  const auto clip = open_clip(save("np.where(images == 0, np.nan, images - 9.0).reshape(1, 6, 5, 6)"));
  for (const SimdLevel level : {SimdLevel::baseline, SimdLevel::sse4, SimdLevel::avx2, SimdLevel::avx512}) {
    limit_simd_level(level);
    EXPECT_EQ(pixel(*clip, 0, 0, 0), Rgb());
    EXPECT_EQ(pixel(*clip, 0, 1, 0), Rgb());
    EXPECT_EQ(pixel(*clip, 0, 2, 1), (Rgb{64, 64, 64}));
    EXPECT_EQ(pixel(*clip, 0, 5, 4), (Rgb{255, 255, 255}));
  }
}

TEST_F(Stills, NpyThatIsCutShortWhileOpenIsNamed) {
  const std::string path = save("images.astype('f4')");
  const auto clip = open_clip(path);
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 8);
  for (const int index : {0, 1})
    EXPECT_TRUE(
        test::fails_with([&] { clip->make_reader(1)->read(index, {}); }, {"array.npy", "has changed"}));
}

TEST_F(Stills, NpyTroubleIsNamed) {
  EXPECT_TRUE(test::fails_with([&] { open_clip(save("images.reshape(-1)")); },
                               {"array.npy", "[180]", "[N, C, H, W]"}));
  EXPECT_TRUE(test::fails_with([&] { open_clip(save("images.astype('c8')")); }, {"plain real numbers"}));
  EXPECT_TRUE(test::fails_with([&] { open_clip(save("images[:0]")); }, {"empty"}));
  EXPECT_TRUE(test::mentions(open_clip(save("images / 180"))->warnings().at(0), {"0 to 255"}));
  const std::string whole = test::read_file(save("images"));
  for (std::size_t size = 6; size < whole.size(); size += 7) {
    EXPECT_TRUE(
        test::fails_with([&] { open_clip(folder_.write("cut.npy", whole.substr(0, size))); }, {"cut.npy"}))
        << size;
  }
}

}  // namespace
}  // namespace phaselens
