#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <numeric>
#include <random>

#include "core/media/clip.h"
#include "core/media/rgb_converter.h"
#include "tests/support/expect_error.h"
#include "tests/support/pictures.h"
#include "tests/support/process.h"

namespace phaselens {
namespace {

using test::ffmpeg;

std::size_t fingerprint(const Frame& frame) {
  std::size_t hash = 0;
  for (const Plane& plane : {frame.y, frame.u, frame.v}) {
    for (int y = 0; y < plane.height; ++y) {
      hash = 31 * hash + std::hash<std::string_view>()(
                             {reinterpret_cast<const char*>(plane.row(y)), std::size_t(plane.width)});
    }
  }
  return hash;
}

void expect_exact_seeking(const Clip& clip, int jumps) {
  const auto reader = clip.make_reader(2);
  std::vector<std::size_t> in_order(clip.info().frames);
  for (int frame = 0; frame < clip.info().frames; ++frame)
    in_order[frame] = fingerprint(reader->read(frame, {}));
  std::vector<int> order(in_order.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(1));
  order.resize(std::min<std::size_t>(order.size(), jumps));
  for (const int frame : order) EXPECT_EQ(fingerprint(reader->read(frame, {})), in_order[frame]) << frame;
}

// Our frames against the ffmpeg program's, of which there must be as many.
void expect_as_ffmpeg_shows(const std::string& path, const Clip& clip, double tolerance,
                            int most_frames = 1000) {
  const int frames = std::min(clip.info().frames, most_frames);
  const std::vector<Image<Rgb>> expected = test::as_ffmpeg_shows(path, clip.info().size, most_frames);
  ASSERT_EQ(std::ssize(expected), frames);
  const auto reader = clip.make_reader(0);
  RgbConverter converter;
  for (int frame = 0; frame < frames; ++frame) {
    EXPECT_LE(test::mean_difference(converter.to_rgb(reader->read(frame, {})), expected[frame].view()),
              tolerance)
        << frame;
  }
}

struct Encoding {
  const char* file;
  const char* options;
};

class MadeVideo : public testing::TestWithParam<Encoding> {};

INSTANTIATE_TEST_SUITE_P(
    , MadeVideo,
    testing::Values(
        Encoding{"b_frames.mp4", "-g 9 -bf 3"},
        Encoding{"open_gop.mkv", "-x264-params open-gop=1:keyint=8:min-keyint=8:scenecut=0:b-adapt=0"},
        Encoding{"intra_refresh.mp4", "-x264-params intra-refresh=1:keyint=8"},
        Encoding{"fragmented.mp4", "-g 7 -movflags frag_keyframe+empty_moov"},
        Encoding{"transport.ts", "-c:v libx264 -g 9"},
        Encoding{"interlaced.ts", "-c:v libx264 -g 9 -flags +ildct+ilme"},
        Encoding{"no_timestamps.h264", "-g 9"}, Encoding{"h264.avi", "-c:v libx264 -g 9"},
        Encoding{"mpeg4.avi", "-c:v mpeg4 -g 9 -bf 2"}, Encoding{"mpeg2.mpg", "-c:v mpeg2video -g 9 -bf 2"},
        Encoding{"hevc_10_bit.mp4", "-c:v libx265 -pix_fmt yuv420p10le -x265-params keyint=9:log-level=none"},
        Encoding{"hidden_frames.webm", "-c:v libvpx -g 20 -auto-alt-ref 1 -lag-in-frames 8"},
        Encoding{"vp9.webm", "-c:v libvpx-vp9 -g 9"},
        Encoding{"variable_rate.mkv", "-vf select=mod(n\\,3)+lt(n\\,9) -fps_mode vfr -g 9"},
        Encoding{"full_range_709.mp4",
                 "-vf scale=out_color_matrix=bt709:out_range=pc -colorspace bt709 -color_range pc"},
        Encoding{"bt2020.mkv", "-vf scale=out_color_matrix=bt2020 -colorspace bt2020nc"},
        Encoding{"grey.mkv", "-c:v ffv1 -pix_fmt gray16le"}, Encoding{"rgb.mov", "-c:v qtrle -g 9"},
        Encoding{"prores.mov", "-c:v prores"}, Encoding{"raw.y4m", ""}, Encoding{"animated.gif", ""}),
    [](const auto& encoding) {
      std::string name = encoding.param.file;
      std::ranges::replace(name, '.', '_');
      return name;
    });

TEST_P(MadeVideo, GivesFfmpegsFramesInAnyOrder) {
  const test::TempFolder folder;
  const std::string path = folder / GetParam().file;
  ffmpeg(std::string("-f lavfi -i testsrc2=s=160x96:r=25:d=1.6 ") + GetParam().options + " {}", {path});
  const auto clip = open_clip(path);
  expect_as_ffmpeg_shows(path, *clip, 2);
  expect_exact_seeking(*clip, 40);
  EXPECT_EQ(clip->warnings(), std::vector<std::string>{});
}

class Video : public testing::Test {
 protected:
  Video() { ffmpeg("-f lavfi -i testsrc2=s=160x96:r=25:d=2 -g 10 -movflags faststart {}", {whole_}); }

  const test::TempFolder folder_;
  const std::string whole_ = folder_ / "whole.mp4";
};

TEST_F(Video, IsTurnedUpright) {
  for (const char* degrees : {"90", "180", "270"}) {
    const std::string path = folder_ / "turned.mp4";
    ffmpeg(std::string("-i {} -c copy -frames:v 1 -aspect 10:3 -metadata:s:v rotate=") + degrees + " {}",
           {whole_, path});
    const auto clip = open_clip(path);
    EXPECT_DOUBLE_EQ(clip->info().pixel_aspect, clip->info().size.width == 160 ? 2 : 0.5);
    expect_as_ffmpeg_shows(path, *clip, 0.5);
  }
}

TEST_F(Video, AnEditListOrALateStartLeavesOnlyWhatIsShown) {
  for (const char* cut : {"-ss 0.5 -i {} -c copy {}", "-i {} -ss 0.5 -copyinkf -c copy {}"}) {
    const std::string path = folder_ / "cut.mp4";
    ffmpeg(cut, {whole_, path});
    const auto clip = open_clip(path);
    EXPECT_LT(clip->info().frames, 40);
    expect_as_ffmpeg_shows(path, *clip, 0.5);
    expect_exact_seeking(*clip, 40);
  }
}

TEST_F(Video, JoinedStreamsWhoseTimeRestartsKeepTheirOrder) {
  ffmpeg("-i {} -c copy {}", {whole_, folder_ / "part.ts"});
  const std::string part = test::read_file(folder_ / "part.ts");
  const auto clip = open_clip(folder_.write("twice.ts", part + part));
  EXPECT_EQ(clip->info().frames, 100);
  EXPECT_GT(clip->seconds_at(99), 3.9);
  expect_exact_seeking(*clip, 30);
}

TEST_F(Video, ACutOffFileGivesItsReadableFramesAndAWarning) {
  for (const char* name : {"cut.mp4", "cut.mkv", "cut.avi"}) {
    const std::string path = folder_ / name;
    ffmpeg("-i {} -c copy -movflags faststart {}", {whole_, path});
    std::filesystem::resize_file(path, std::filesystem::file_size(path) * 2 / 3);
    const auto clip = open_clip(path);
    EXPECT_GT(clip->info().frames, 15) << name;
    EXPECT_LT(clip->info().frames, 45) << name;
    ASSERT_EQ(clip->warnings().size(), 1U) << name;
    EXPECT_TRUE(test::mentions(clip->warnings()[0], {name, "cut off"}));
    expect_exact_seeking(*clip, 20);
  }
}

TEST_F(Video, AnAviFileThatIsCutBetweenFramesIsKnownByItsLength) {
  const std::string path = folder_ / "clip.avi";
  ffmpeg("-i {} -c:v mjpeg -f avi -seekable 0 {}", {whole_, folder_ / "piped.avi"});
  EXPECT_TRUE(open_clip(folder_ / "piped.avi")->warnings().empty());
  ffmpeg("-i {} -c:v mjpeg {}", {whole_, path});
  EXPECT_TRUE(open_clip(path)->warnings().empty());
  const std::string bytes = test::read_file(path);
  std::filesystem::resize_file(path, bytes.find("00dc", bytes.size() / 2));
  EXPECT_TRUE(test::mentions(open_clip(path)->warnings().at(0), {"cut off"}));
}

TEST_F(Video, CoverArtIsNotTheVideo) {
  ffmpeg("-f lavfi -i color=s=640x640 -frames:v 1 {}", {folder_ / "cover.jpg"});
  ffmpeg("-i {} -i {} -map 0 -map 1 -c copy -disposition:v:1 attached_pic {}",
         {whole_, folder_ / "cover.jpg", folder_ / "a.mp4"});
  EXPECT_EQ(open_clip(folder_ / "a.mp4")->info().size, (Size{160, 96}));
  ffmpeg("-f lavfi -i sine=d=1 -i {} -map 0 -map 1 -c:v copy -disposition:v attached_pic {}",
         {folder_ / "cover.jpg", folder_ / "a.m4a"});
  EXPECT_TRUE(test::fails_with([&] { open_clip(folder_ / "a.m4a"); }, {"a.m4a", "audio only"}));
}

TEST_F(Video, TheFirstFrameComesBeforeTheIndexWhichCanBeCancelled) {
  const std::stop_source stop;
  Size seen;
  const auto on_first_frame = [&](const ClipInfo& /*info*/, const Frame& frame) {
    seen = frame.size();
    stop.request_stop();
  };
  EXPECT_THROW(open_clip(whole_, {stop.get_token(), on_first_frame}), Cancelled);
  EXPECT_EQ(seen, (Size{160, 96}));
}

TEST(RealMedia, EveryFileGivesItsExpectedFramesAndFfmpegsPicture) {
  SKIP_WITHOUT_REAL_DATA();
  const auto files = nlohmann::json::parse(test::read_file(test::real_data("media/expected.json")));
  for (const auto& [name, expected] : files.items()) {
    SCOPED_TRACE(name);
    const std::string path = test::real_data("media/" + name);
    if (expected.contains("error")) {
      EXPECT_TRUE(test::fails_with([&] { open_clip(path); }, {expected["error"].get<std::string>()}));
      continue;
    }
    const auto clip = open_clip(path);
    EXPECT_EQ(clip->info().frames, expected["frames"]);
    ASSERT_EQ(clip->info().size, (Size{expected["width"], expected["height"]}));
    expect_as_ffmpeg_shows(path, *clip, 1.5, 2);
    expect_exact_seeking(*clip, 3);
    EXPECT_EQ(clip->warnings(), std::vector<std::string>{});
  }
}

}  // namespace
}  // namespace phaselens
