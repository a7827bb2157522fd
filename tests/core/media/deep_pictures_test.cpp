#include <libheif/heif.h>

#include "core/media/clip.h"
#include "core/media/png_writer.h"
#include "core/media/rgb_converter.h"
#include "tests/support/expect_error.h"
#include "tests/support/files.h"
#include "tests/support/python_files.h"

namespace phaselens {
namespace {

class DeepPictures : public testing::Test {
 protected:
  Rgb pixel(const Clip& clip, int frame, int x, int y = 0) {
    return converter_.to_rgb(clip.make_reader(1)->read(frame, {})).at(x, y);
  }

  // Each frame is 100 above the one before, and its right half is 55 above its left. One pixel is hot.
  void write_warming_frames() const {
    for (int frame = 0; frame < 3; ++frame) {
      Image<std::uint16_t> values({16, 8});
      for (int i = 0; i < 128; ++i) values.view().data[i] = 7000 + 100 * frame + (i % 16 < 8 ? 0 : 55);
      values.view().at(3, 3) = 65535;
      folder_.write(std::to_string(frame) + ".png", encode_png(values.view()));
    }
  }

  const test::TempFolder folder_;
  const test::TempFolder other_;
  RgbConverter converter_;
};

TEST_F(DeepPictures, OneRangeServesAWholeFolderVideoOrStack) {
  write_warming_frames();
  test::ffmpeg("-i {} -c:v ffv1 {}", {folder_ / "%d.png", other_ / "a.mkv"});
  test::saved_by_python(other_ / "a.tif", "import cv2; cv2.imwritemulti(path, [cv2.imread(f'" +
                                              folder_.path() + "/{i}.png', -1) for i in range(3)])");
  for (const std::string& path : {folder_.path(), other_ / "a.mkv", other_ / "a.tif"}) {
    const auto clip = open_clip(path);
    ASSERT_EQ(clip->info().frames, 3) << path;
    EXPECT_EQ(clip->grey_range(), (GreyRange{7000, 7255})) << path;
    EXPECT_EQ(pixel(*clip, 0, 12), (Rgb{55, 55, 55})) << path;
    EXPECT_EQ(pixel(*clip, 2, 0), (Rgb{200, 200, 200})) << path;
    EXPECT_EQ(pixel(*open_clip(path, {.grey_range = {7090, 7141}}), 1, 0).r, 50) << path;
  }
  EXPECT_TRUE(test::mentions(
      test::run_phaselens({"decode", other_ / "a.mkv", "--black", "6000", "--white", "8000"}).out,
      {"6000 to 8000 as black to white"}));
}

TEST_F(DeepPictures, FloatsAreUprightAndStretched) {
  for (const char* name : {"a.tif", "a.pfm"}) {
    const auto clip = open_clip(test::saved_by_python(
        folder_ / name, "import cv2; cv2.imwrite(path, np.array([[-2, -2], [0, 0], [8, 8]], 'f4'))"));
    EXPECT_EQ(pixel(*clip, 0, 0, 1).r, 51) << name;
    EXPECT_EQ(pixel(*clip, 0, 0, 2).r, 255) << name;
  }
}

TEST_F(DeepPictures, APhonesPhotoIsRead) {
  const std::shared_ptr<heif_context> file(heif_context_alloc(), heif_context_free);
  heif_image* image = nullptr;
  heif_image_create(96, 64, heif_colorspace_RGB, heif_chroma_interleaved_RGB, &image);
  heif_image_add_plane(image, heif_channel_interleaved, 96, 64, 8);
  int stride = 0;
  std::uint8_t* bytes = heif_image_get_plane(image, heif_channel_interleaved, &stride);
  for (int y = 0; y < 64; ++y) std::fill_n(reinterpret_cast<Rgb*>(bytes + y * stride), 96, Rgb{200, 100, 30});
  heif_encoder* encoder = nullptr;
  ASSERT_EQ(heif_context_get_encoder_for_format(file.get(), heif_compression_HEVC, &encoder).code,
            heif_error_Ok);
  heif_context_encode_image(file.get(), image, encoder, nullptr, nullptr);
  heif_encoder_release(encoder);
  heif_image_release(image);
  heif_context_write_to_file(file.get(), (folder_ / "a.heic").c_str());
  for (const std::string& path : {folder_ / "a.heic", folder_.path()}) {
    const auto clip = open_clip(path);
    EXPECT_EQ(clip->info().size, (Size{96, 64}));
    EXPECT_NEAR(pixel(*clip, 0, 90, 60).r, 200, 4);
    EXPECT_NEAR(pixel(*clip, 0, 90, 60).b, 30, 4);
  }
}

TEST_F(DeepPictures, AChangeOfSizeIsReported) {
  for (const std::string size : {"64x48", "128x72"})
    test::ffmpeg("-f lavfi -i testsrc=s=" + size + " -frames:v 2 -pix_fmt yuv420p {}",
                 {folder_ / (size + ".h264")});
  const std::string both = folder_.write(
      "both.h264", test::read_file(folder_ / "64x48.h264") + test::read_file(folder_ / "128x72.h264"));
  EXPECT_TRUE(test::mentions(test::run_phaselens({"decode", both}).err, {"frame 2 is 128x72", "64x48"}));
}

TEST_F(DeepPictures, AHealthyFileThatIsNotReadIsNamed) {
  test::ffmpeg("-f lavfi -i testsrc=s=32x32 -frames:v 3 -c:v libwebp_anim {}", {folder_ / "a.webp"});
  EXPECT_TRUE(test::fails_with([&] { open_clip(folder_ / "a.webp"); }, {"a.webp", "an animated WebP"}));
  EXPECT_TRUE(test::fails_with([&] { open_clip(folder_.write("a.bag", "#ROSBAG V2.0\n")); }, {"a ROS bag"}));
}

}  // namespace
}  // namespace phaselens
