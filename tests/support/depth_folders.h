#pragma once

#include <algorithm>
#include <filesystem>

#include "core/media/png_writer.h"
#include "core/sample/depth_scene.h"
#include "tests/support/files.h"

// Small recordings in the layouts of public data sets. The middle of each picture is a board 3 m away.

namespace phaselens::test {

inline constexpr Size kRecordingSize{64, 48};

inline std::string depth_png(const Image<float>& metres, float scale) {
  Image<std::uint16_t> stored(metres.size());
  std::ranges::transform(metres.pixels(), stored.view().data, [&](float depth) { return depth * scale; });
  return encode_png(stored.view());
}

inline std::string write_nested(const TempFolder& folder, const std::string& name, std::string_view bytes) {
  std::filesystem::create_directories(std::filesystem::path(folder / name).parent_path());
  return folder.write(name, bytes);
}

// Four pictures, of which the middle two have depth and truth.
inline std::string write_kitti_drive(const TempFolder& folder) {
  const DepthScene scene(kRecordingSize);
  for (int frame = 4; frame < 8; ++frame) {
    const std::string name = "/000000000" + std::to_string(frame) + ".png";
    write_nested(folder, "day/drive/image_02/data" + name, encode_png(scene.frame.rgb));
    if (frame == 4 || frame == 7) continue;
    write_nested(folder, "day/drive/proj_depth/velodyne_raw/image_02" + name,
                 depth_png(scene.scan(3, 4), 256));
    write_nested(folder, "day/drive/proj_depth/groundtruth/image_02" + name, depth_png(scene.truth, 256));
  }
  folder.write("day/calib_cam_to_cam.txt", "P_rect_02: 50 0 32 0 0 50 24 0 0 0 1 0\n");
  return folder / "day/drive";
}

// Three pictures. The depth nearest in time to the last is 1.1 times as far.
inline std::string write_tum_recording(const TempFolder& folder) {
  const DepthScene scene(kRecordingSize);
  for (const std::string time : {"175304", "211214", "243211"})
    write_nested(folder, "tum/rgb/1305031102." + time + ".png", encode_png(scene.frame.rgb));
  write_nested(folder, "tum/depth/1305031102.194330.png", depth_png(scene.truth, 5000));
  write_nested(folder, "tum/depth/1305031102.229738.png", depth_png(scene.truth, 5500));
  folder.write("tum/groundtruth.txt", "# timestamp tx ty tz qx qy qz qw\n");
  return folder / "tum";
}

}  // namespace phaselens::test
