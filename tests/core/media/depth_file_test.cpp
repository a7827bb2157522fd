#include "core/media/depth_file.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/formats/npy.h"
#include "core/formats/scan_projection.h"
#include "core/media/depth_scale.h"
#include "core/media/png_writer.h"
#include "core/ops/depth/compute/depth_metrics.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"

namespace phaselens {
namespace {

using namespace std::string_literals;
using Floats = std::vector<float>;

template <class Number>
std::string bytes_of(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

// One strip of 2x1 floats, little-endian.
std::string float_tiff(const std::string& strip, std::uint16_t predictor) {
  std::vector<std::uint16_t> words{0x4949, 42, 16, 0, 0, 0, 0, 0, 7};
  const std::vector<std::array<std::uint16_t, 2>> tags{{256, 2}, {257, 1},         {258, 32}, {273, 8},
                                                       {279, 8}, {317, predictor}, {339, 3}};
  for (const auto& [tag, value] : tags) words.insert(words.end(), {tag, 3, 1, 0, value, 0});
  return bytes_of(words).replace(8, 8, strip);
}

class DepthFile : public testing::Test {
 protected:
  DepthFile() {
    std::mt19937 random(1);
    std::generate_n(stored_.view().data, stored_.size().area(),
                    [&] { return random() % 3 * (random() % 30000); });
    png_ = folder_.write("depth.png", encode_png(stored_.view()));
  }

  std::string converted(const std::string& options, const std::string& name) {
    test::ffmpeg("-i {} " + options + " {}", {png_, folder_ / name});
    return folder_ / name;
  }

  Floats read(const std::string& bytes, double scale = 0) {
    return read_depth_file(folder_.write("file", bytes), scale).metres.pixels();
  }

  test::TempFolder folder_;
  Image<std::uint16_t> stored_{{90, 70}};
  std::string png_;
};

TEST_F(DepthFile, SixteenBitsComeBackExactly) {
  for (const std::string& path :
       {png_, converted("-f image2", "a.pgm"), converted("-compression_algo raw", "raw.tif"),
        converted("-compression_algo lzw", "lzw.tif"), converted("-compression_algo deflate", "zip.tif"),
        converted("-compression_algo packbits", "packed.tif")}) {
    const DepthMap map = read_depth_file(path, 0);
    EXPECT_EQ(map.scale, 256);
    EXPECT_TRUE(std::ranges::equal(map.metres.pixels(), stored_.pixels(), [](float metres, int units) {
      return metres * 256 == units;
    })) << path;
  }
  EXPECT_EQ(read("P5\n# by hand\n2 1\n10000\n\x03\xE8\x27\x10", 1000), (Floats{1, 10}));
  EXPECT_EQ(read("P2 2 1 65535 5000 0\n", 5000), (Floats{1, 0}));
}

TEST_F(DepthFile, FloatsAreMetresAndOddValuesAreMissing) {
  EXPECT_EQ(read(npy_header({2, 3}) + bytes_of(Floats{1.5, 0, NAN, INFINITY, -2, 1e10})),
            (Floats{1.5, 0, 0, 0, 0, 0}));
  EXPECT_EQ(read(npy_header({1, 2, 1}) + bytes_of(Floats{1000, 2000}), 1000), (Floats{1, 2}));
  EXPECT_EQ(read("Pf\n1 2\n-1.0\n" + bytes_of(Floats{1, 2})), (Floats{2, 1}));
  EXPECT_EQ(read("Pf\r\n1 1\r\n1.0\r\n\x40\x20\0\0"s), (Floats{2.5}));
  EXPECT_EQ(read("PF\n1 1\n-1\n" + bytes_of(Floats{3, 3, 3})), (Floats{3}));
  EXPECT_EQ(read(float_tiff(bytes_of(Floats{2, 2.5}), 1)), (Floats{2, 2.5}));
  EXPECT_EQ(read(float_tiff("\x40\0\xC0\x20\xE0\0\0\0"s, 3)), (Floats{2, 2.5}));
}

TEST_F(DepthFile, AnExrsDepthChannelIsFoundAmongOthers) {
  std::string exr =
      test::read_file(converted("-vf format=gbrp,lutrgb=r=255:g=0:b=0,format=gbrpf32le", "a.exr"));
  EXPECT_TRUE(test::fails_with([&] { read(exr); }, {"colour"}));
  exr[exr.find("R\0\2"s)] = 'Z';
  EXPECT_NEAR(read(exr).back(), 1, 0.01);
}

TEST_F(DepthFile, WhatIsNotDepthIsRefusedByName) {
  const auto refused = [](const std::string& path, std::string_view cause) {
    return test::fails_with([&] { read_depth_file(path, 0); }, {path, cause});
  };
  EXPECT_TRUE(refused(converted("-pix_fmt gray", "grey.png"), "8-bit"));
  EXPECT_TRUE(refused(converted("-pix_fmt gray", "grey.tif"), "8-bit"));
  EXPECT_TRUE(refused(converted("-f image2", "a.jpg"), "8-bit"));
  EXPECT_TRUE(refused(converted("-vf format=rgb24,lutrgb=r=negval", "mapped.png"), "colour-mapped"));
  EXPECT_TRUE(refused(folder_.write("huge.pgm", "P5 90000 90000 65535\n"), "too large"));
  EXPECT_TRUE(refused(folder_.write("row.npy", npy_header({2}) + bytes_of(Floats{1, 2})), "shape"));
  EXPECT_TRUE(refused(folder_.write("notes.png", "hello"), "not a depth file"));
  for (const std::string& whole : {png_, converted("-f image2", "b.pgm"), converted("-f image2", "b.tif"),
                                   converted("-pix_fmt grayf32le", "b.exr")}) {
    const std::string bytes = test::read_file(whole);
    for (const std::size_t length : {std::size_t{9}, bytes.size() / 2})
      EXPECT_TRUE(refused(folder_.write("cut", bytes.substr(0, length)), "cut off")) << whole << length;
  }
}

TEST_F(DepthFile, ImplausibleRangesAreDoubted) {
  const auto doubt = [&](double scale) {
    return doubt_scale("x", read_depth_file(folder_.write("x", "P2 2 1 65535 5000 40000"), scale), true);
  };
  EXPECT_TRUE(test::mentions(doubt(256), {"19.53 to 156.2 m", "--depth-scale"}));
  EXPECT_EQ(doubt(5000), "");
}

TEST_F(DepthFile, AScanIsProjectedWithEitherFormOfCalibration) {
  const std::string scan = folder_.write(
      "7.bin", bytes_of(Floats{9, 0, 0, 0, 4, 0, 0, 0, 9, -1, 0.5, 0, -5, 0, 0, 0, NAN, 0, 0, 0}));
  const std::string camera = "100 0 20 0 0 100 10 0 0 0 1 0\r\n";
  folder_.write("calib_cam_to_cam.txt",
                "calib_time: 09-Jan-2012 13:57:47\nR_rect_00: 1 0 0 0 1 0 0 0 1\nP_rect_02: " + camera);
  EXPECT_TRUE(
      test::fails_with([&] { project_scan(scan, folder_.path(), 2, {40, 20}); }, {"calib_velo_to_cam.txt"}));
  folder_.write("calib_velo_to_cam.txt", "R: 0 -1 0 0 0 -1 1 0 0\nT: 0 0 1\n");
  const std::string object =
      folder_.write("7.txt", "P2: " + camera + "Tr_velo_to_cam: 0 -1 0 0 0 0 -1 0 1 0 0 1");
  EXPECT_EQ(find_calibration_for(scan), object);
  for (const std::string& calibration : {object, folder_.path(), folder_ / "calib_cam_to_cam.txt"}) {
    const Image<float> metres = project_scan(scan, calibration, 2, {40, 20});
    EXPECT_EQ(measure_range(metres).pixels, 2U);
    EXPECT_EQ(metres.view().at(20, 10), 5);
    EXPECT_EQ(metres.view().at(30, 5), 10);
  }
  EXPECT_TRUE(test::fails_with([&] { project_scan(scan, object, 3, {40, 20}); }, {object, "P3"}));
  EXPECT_EQ(camera_of("drive/image_03/data/0000000005.png"), 3);
}

TEST(RealDepthFiles, GiveTheirExpectedFigures) {
  SKIP_WITHOUT_REAL_DATA();
  const std::string expected = test::read_file(test::real_data("depth/formats/expected.json"));
  const auto number = [](const std::string& json, std::size_t from, const std::string& key) {
    return std::stod(json.substr(json.find(':', json.find('"' + key + '"', from)) + 1));
  };
  const std::vector<std::pair<std::string, std::string>> files{
      {"tum_scale5000.png", "5000"}, {"kinect_mm.png", "1000"},    {"kinect_mm.pgm", "1000"},
      {"hall_metres.npy", "1"},      {"hall_metres.pfm", "1"},     {"hall_metres.tiff", "1"},
      {"hall_metres.exr", "1"},      {"velodyne/000000.bin", "1"}, {"velodyne/000001.bin", "1"}};
  for (const auto& [name, scale] : files) {
    const test::Finished probe = test::run_phaselens(
        {"probe", test::real_data("depth/formats/" + name), "--depth-scale", scale, "--json"});
    EXPECT_EQ(probe.err, "");
    for (const std::string key : {"width", "height", "valid_pixels", "min_m", "max_m"})
      EXPECT_NEAR(number(probe.out, 0, key), number(expected, expected.find('"' + name + '"'), key), 1e-4)
          << name << key;
  }
}

}  // namespace
}  // namespace phaselens
