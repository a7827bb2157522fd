#include "core/formats/scan_file.h"

#include <algorithm>
#include <cmath>

#include "core/formats/scan_projection.h"
#include "tests/support/expect_error.h"
#include "tests/support/files.h"

namespace phaselens {
namespace {

using Points = std::vector<ScanPoint>;

template <class... Numbers>
std::string bytes_of(Numbers... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

class ScanFile : public testing::Test {
 protected:
  Points read(const std::string& name, const std::string& bytes) const {
    return read_scan(folder_.write(name, bytes));
  }

  const test::TempFolder folder_;
  const Points expected_{{1, 2, 3}, {4, 5, -6}};
};

TEST_F(ScanFile, PcdComesInThreeForms) {
  const std::string header =
      "# .PCD v0.7\nFIELDS ring x y z\nSIZE 2 4 4 4\nTYPE U F F F\nCOUNT 1 1 1 1\nPOINTS 2\nDATA ";
  const std::uint16_t ring = 7;
  EXPECT_EQ(read("a.pcd", header + "ascii\r\n7 1 2 3\r\n7 4 5 -6\r\n"), expected_);
  EXPECT_TRUE(std::isnan(read("a.pcd", header + "ascii\n7 nan nan nan\n7 4 5 -6")[0][0]));
  const std::string binary = header + "binary\n" + bytes_of(ring, 1.F, 2.F, 3.F, ring, 4.F, 5.F, -6.F);
  EXPECT_EQ(read("a.pcd", binary), expected_);
  // To LZF, a byte below 32 announces that many plain bytes, and one more.
  EXPECT_EQ(read("a.pcd", header + "binary_compressed\n" +
                              bytes_of(29, 28, '\x1B', ring, ring, 1.F, 4.F, 2.F, 5.F, 3.F, -6.F)),
            expected_);
  EXPECT_TRUE(
      test::fails_with([&] { read("a.pcd", binary.substr(0, binary.size() - 1)); }, {"a.pcd", "cut off"}));
}

TEST_F(ScanFile, PlyComesInThreeForms) {
  const auto header = [](const std::string& form) {
    return "ply\nformat " + form +
           " 1.0\ncomment by hand\nelement camera 1\nproperty uchar id\nelement vertex 2\n"
           "property double x\nproperty float y\nproperty short z\n"
           "element face 0\nproperty list uchar int vertex_indices\nend_header\n";
  };
  const auto swapped = [](auto number) {
    const std::string bytes = bytes_of(number);
    return std::string(bytes.rbegin(), bytes.rend());
  };
  const std::int16_t up = 3;
  const std::int16_t down = -6;
  EXPECT_EQ(read("a.ply", header("ascii") + "9\n1 2 3\n4 5 -6\n"), expected_);
  EXPECT_EQ(read("a.ply", header("binary_little_endian") + bytes_of('9', 1., 2.F, up, 4., 5.F, down)),
            expected_);
  EXPECT_EQ(read("a.ply", header("binary_big_endian") + '9' + swapped(1.) + swapped(2.F) + swapped(up) +
                              swapped(4.) + swapped(5.F) + swapped(down)),
            expected_);
}

TEST_F(ScanFile, TheColumnsOfBareFloatsAreCounted) {
  for (const int columns : {3, 4, 5, 6}) {
    Points points;
    std::string bytes;
    // So many that every count of columns divides the size.
    for (int i = 0; i < 420; ++i) {
      const ScanPoint point =
          points.emplace_back(ScanPoint{9 * std::cos(0.01F * i), 9 * std::sin(0.01F * i), -0.05F * (i % 32)});
      bytes += bytes_of(point[0], point[1], point[2], 1.F * (i * 37 % 100), 1.F * (i % 32), 0.F)
                   .substr(0, 4 * columns);
    }
    EXPECT_EQ(read("a.bin", bytes), points) << columns;
  }
}

TEST_F(ScanFile, DoublesAreToldFromFloats) {
  std::string bytes;
  for (int i = 0; i < 420; ++i) bytes += bytes_of(5 + 0.01 * i, -20.3, 1.7, 0.4);
  EXPECT_EQ(read("a.bin", bytes).at(100), (ScanPoint{6, -20.3F, 1.7F}));
}

TEST_F(ScanFile, PointsOnACamerasAxesNeedOnlyItsMatrix) {
  const std::string cloud = folder_.write("a.pcd", "FIELDS x y z\nPOINTS 1\nDATA ascii\n0.2 0.1 2\n");
  EXPECT_EQ(project_scan(cloud, folder_.write("k.txt", "100 100 20 10"), 2, {40, 20}).view().at(30, 15), 2);
  EXPECT_EQ(std::ranges::max(view_scan(cloud, "").pixels()), 2);
}

TEST_F(ScanFile, CamerasAreReadAsTheirToolsWriteThem) {
  for (const auto& [name, text] : std::vector<std::pair<std::string, std::string>>{
           {"columns.txt", "500 0 0\n0 510 0\n320 240 1\n"},
           {"four.txt", "500 0 320 0\n0 510 240 0\n0 0 1 0\n0 0 0 1\n"},
           {"named.txt", "fx = 500\nfy = 510\ncx = 320\ncy = 240\np2 = 0.001\n"},
           {"opencv.yml",
            "%YAML:1.0\n---\ncamera_matrix: !!opencv-matrix\n   rows: 3\n   cols: 3\n   dt: d\n"
            "   data: [ 500., 0., 3.2e+02, 0., 510.,\n       240., 0., 0., 1. ]\n"},
           {"echo.yaml",
            "height: 480\nwidth: 640\nD: []\nK: [500, 0, 320, 0, 510, 240, 0, 0, 1]\n"
            "R: [1, 0, 0, 0, 1, 0, 0, 0, 1]\nroi:\n  width: 0\n---\n"},
           {"open3d.json",
            "{\n\t\"height\" : 480,\n\t\"intrinsic_matrix\" : \n\t[\n\t\t500,0,0,0,510,0,320,240,1\n\t]\n}"},
           {"rows.json", R"({"intrinsics":[[500,0,320],[0,510,240],[0,0,1]]})"}}) {
    const auto [focal_x, focal_y, centre_x, centre_y] =
        read_calibration(folder_.write(name, text), 2).intrinsics;
    EXPECT_EQ((std::array{focal_x, focal_y, centre_x, centre_y}), (std::array<double, 4>{500, 510, 320, 240}))
        << name;
  }
  EXPECT_EQ(read_calibration(folder_ / "echo.yaml", 2).intrinsics_at({1280, 960}).centre_x, 640.5);
  const auto is_refused = [&](const std::string& name, const std::string& text, std::string_view cause) {
    return test::fails_with([&] { read_calibration(folder_.write(name, text), 2); }, {name, cause});
  };
  EXPECT_TRUE(is_refused("pose.txt", "1 0 0 5\n0 1 0 6\n0 0 1 7\n0 0 0 1\n", "no camera matrix"));
  EXPECT_TRUE(is_refused("cut.yaml", "a: 1\nK: [500, 0", "not valid YAML"));
  EXPECT_TRUE(is_refused("camera.h5", "\x89HDF\r\n\x1A\n", "HDF5"));
}

}  // namespace
}  // namespace phaselens
