#include "core/ops/filter/filter.h"

#include <filesystem>
#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>

#include "app/operators.h"
#include "core/formats/npy.h"
#include "tests/support/devices.h"
#include "tests/support/expect_error.h"
#include "tests/support/filtering.h"
#include "tests/support/process.h"
#include "tests/support/running.h"

namespace phaselens {
namespace {

using Words = std::vector<std::string>;

class FilterFiles {
 protected:
  // The ending picks the format.
  std::string make_clip(const std::string& name, const std::string& options,
                        const char* size = "96x64") const {
    test::ffmpeg(std::string("-f lavfi -i testsrc2=s=") + size + " -vf noise=alls=25 " + options + " {}",
                 {folder_ / name});
    return folder_ / name;
  }

  // `type` is NumPy's name for the matrix's own.
  std::string save(const std::string& name, const Shape& shape, const cv::Mat& values,
                   const char* type = "<f4", bool is_fortran = false) const {
    std::string header = npy_header(shape);
    header.replace(header.find("<f4"), 3, type)
        .replace(header.find("False"), 5, is_fortran ? "True " : "False");
    return folder_.write(name, header.append(values.ptr<char>(), values.total() * values.elemSize()));
  }

  static test::Finished run(Words words, const char* device = "cpu") {
    words.insert(words.begin(), {"filter", "--device", device});
    return test::run_phaselens(words);
  }

  std::vector<float> array_from(Words words) const {
    words.insert(words.end(), {"--out", folder_ / "out.npy"});
    const test::Finished finished = run(words);
    EXPECT_EQ(finished.status, 0) << finished.err;
    const NpyFile file(folder_ / "out.npy");
    const Shape& shape = file.shape();
    std::vector<float> values(shape.at(0) * shape.at(1) * shape.at(2) * shape.at(3));
    file.read(0, values);
    return values;
  }

  const test::TempFolder folder_;
};

class FilterPictures : public test::OnEachDevice, protected FilterFiles {};
RUN_ON_EACH_DEVICE(FilterPictures);

TEST_P(FilterPictures, MatchOpenCvOnWhatDecodeWrites) {
  for (const auto& [name, options] : {std::pair{"colour.png", "-pix_fmt rgb24"},
                                      {"grey.png", "-pix_fmt gray"},
                                      {"photo.jpg", "-pix_fmt yuvj444p"},
                                      {"video.mp4", "-pix_fmt yuv420p -colorspace bt709"}}) {
    const bool is_video = std::string_view(name).ends_with("mp4");
    const std::string path =
        make_clip(name, std::string(options) + (is_video ? " -frames:v 2" : " -frames:v 1"));
    const test::Finished finished = run(
        {path, "--frames", "0:1", "--sigma-space", "3", "--sigma-color", "30", "--out", folder_ / "out.png"},
        GetParam());
    ASSERT_EQ(finished.status, 0) << finished.err;
    cv::Mat picture = test::read_picture(path), got = test::read_picture(folder_ / "out.png"), expected;
    if (std::string_view(name) == "grey.png") {
      cv::extractChannel(picture, picture, 0);
      cv::extractChannel(got, got, 0);
    }
    cv::bilateralFilter(picture, expected, 0, 30, 3);
    // FFmpeg's own conversion of video differs a little from one processor family to the next.
    EXPECT_LE(is_video ? cv::norm(got, expected, cv::NORM_L1) / (3.0 * got.total())
                       : cv::norm(got, expected, cv::NORM_INF),
              1)
        << name;
  }
}

class FilterCommand : public testing::Test, protected FilterFiles {
 protected:
  const cv::Mat pictures_ = test::noise({12 * 10, 2 * 3}, CV_8U, 1);
  const cv::Mat values_ = test::noise({12 * 10, 2 * 2}, CV_32F, 2);
  const std::string batch_ = save("batch.npy", {2, 3, 10, 12}, pictures_, "|u1");
  const std::string scores_ = save("scores.npy", {2, 2, 10, 12}, values_);
};

TEST_F(FilterCommand, ValuesAreReadInAnyTypeAndOrderAndGiveAnEnergyForEachItem) {
  const auto sums_of = [&](const std::string& values) {
    return array_from({batch_, "--method", "lattice", "--unnormalized", "--values", values, "--repeat", "2",
                       "--summary", folder_ / "summary.json"});
  };
  std::vector<float> of_rest = sums_of(save("rest.npy", {2, 2, 10, 12}, 1 - values_));
  cv::Mat reversed(12 * 10 * 2 * 2, 1, CV_64F);
  for (int i = 0; i < reversed.rows; ++i)
    reversed.at<double>(i) = values_.at<float>(i % 2 * 2 + i / 2 % 2, i / 4 % 10 * 12 + i / 40);
  EXPECT_EQ(sums_of(save("fortran.npy", {2, 2, 10, 12}, reversed, "<f8", true)), sums_of(scores_));

  const auto energies =
      nlohmann::json::parse(test::read_file(folder_ / "summary.json")).at("filter").at("energy");
  ASSERT_EQ(energies.size(), 2U);
  for (int item = 0; item < 2; ++item) {
    const double expected =
        values_.rowRange(2 * item, 2 * item + 2).dot(cv::Mat(2, 120, CV_32F, &of_rest[240 * item]));
    EXPECT_NEAR(energies[item].get<double>() / expected, 1, 1e-5);
  }
}

TEST_F(FilterCommand, OneGuideServesEveryFrameAndSoDoesItsLattice) {
  const std::string guide = make_clip("guide.png", "-frames:v 1 -pix_fmt rgb24", "12x10");
  const std::vector<float> guided =
      array_from({batch_, "--method", "lattice", "--guide", guide, "--spans", folder_ / "spans.csv"});
  const std::string spans = test::read_file(folder_ / "spans.csv");
  EXPECT_NE(spans.find("lattice_prepare_insert"), spans.npos);
  EXPECT_EQ(spans.find("lattice_prepare_insert"), spans.rfind("lattice_prepare_insert"));
  EXPECT_EQ(guided, array_from({guide, "--method", "lattice", "--values",
                                save("six.npy", {6, 10, 12}, pictures_, "|u1")}));
}

TEST_F(FilterCommand, WritesVideosAndFoldersOfAnySizes) {
  ASSERT_EQ(run({make_clip("in.mp4", "-frames:v 5"), "--frames", "1:4", "--repeat", "2", "--out",
                 folder_ / "out.mkv"})
                .status,
            0);
  EXPECT_EQ(open_clip(folder_ / "out.mkv")->info().frames, 3);

  std::filesystem::create_directory(folder_ / "mixed");
  make_clip("mixed/a.png", "-frames:v 1 -pix_fmt gray");
  const std::string second = make_clip("mixed/b.png", "-frames:v 1 -pix_fmt rgb24", "130x70");
  for (const char* method : {"bilateral", "lattice"}) {
    ASSERT_EQ(run({folder_ / "mixed", "--method", method, "--out", folder_ / "new/pictures"}).status, 0);
    ASSERT_EQ(run({second, "--method", method, "--out", folder_ / "alone.png"}).status, 0);
    EXPECT_EQ(test::read_file(folder_ / "new/pictures/000001.png"), test::read_file(folder_ / "alone.png"));
  }
  EXPECT_TRUE(test::mentions(run({folder_ / "mixed", "--out", folder_ / "all.npy"}).err,
                             {"frame 1", "size", "folder"}));
}

TEST_F(FilterCommand, BadInputGetsOneMessageAndLeavesNothing) {
  cv::Mat spoiled = values_.clone();
  spoiled.at<float>(3, 119) = NAN;
  const std::string with_nan = save("nan.npy", {2, 2, 10, 12}, spoiled);
  const std::string turned = save("turned.npy", {2, 2, 12, 10}, values_);
  const std::string large = make_clip("large.png", "-frames:v 1");
  const std::string grey_nan = save("grey.npy", {4, 1, 10, 12}, spoiled);
  const Words before = folder_.names();
  const auto refuses = [&](Words words, int status, std::initializer_list<std::string_view> parts) {
    words.insert(words.end(), {"--method", "lattice"});
    const test::Finished finished = run(words);
    EXPECT_EQ(finished.status, status);
    EXPECT_TRUE(test::mentions(finished.err, parts));
    EXPECT_EQ(folder_.names(), before);
  };
  for (const char* out : {"out.npy", "out.mp4", "out"})
    refuses({batch_, "--values", with_nan, "--out", folder_ / out}, 1, {"nan.npy", "item 1", "NaN"});
  refuses({grey_nan}, 1, {"grey.npy", "item 3", "NaN"});
  refuses({batch_, "--values", turned}, 1, {"turned.npy", "[2, 2, 12, 10]", "[2, C, 10, 12]"});
  refuses({batch_, "--guide", large}, 1, {"large.png", "96x64", "12x10"});
  refuses({batch_, "--guide", grey_nan}, 1, {"grey.npy", "for each frame"});
  refuses({scores_}, 1, {"scores.npy", "2 channels"});
  refuses({batch_, "--out", folder_ / "out.png"}, 1, {"out.png", "one frame"});
  refuses({batch_, "--out", folder_ / "out.jpg"}, 1, {"out.jpg", ".npy"});
  refuses({batch_, "--values", scores_, "--out", scores_}, 1, {"scores.npy", "is an input"});
  refuses({batch_, "--sigma-space", "0"}, 2, {"sigma-space"});
  refuses({batch_, "--sigma-color", "-3"}, 2, {"sigma-color"});
  EXPECT_TRUE(test::mentions(run({batch_, "--values", scores_}).err, {"scores.npy", "lattice"}));
  EXPECT_TRUE(test::mentions(run({batch_, "--transpose"}).err, {"--transpose", "no effect"}));
}

TEST_F(FilterCommand, ViewsShowTheResult) {
  const auto clip = open_clip(batch_);
  Settings settings(filter_operator().spec);
  const auto show = [&](const char* view) {
    FrameResult shown;
    test::show_frames(*clip, settings.set("view", view), {1, 2}, "cpu",
                      [&](FrameResult& result) { shown = std::move(result); });
    return shown;
  };
  const FrameResult after = show("result");
  const FrameResult difference = show("difference");
  EXPECT_TRUE(after.is_after_picture && difference.color_bar && !difference.is_after_picture);
  settings.set("method", "lattice").set("values", scores_).set("channel", "1");
  const FrameResult labels = show("result");
  const FrameResult heat = show("channel");
  EXPECT_EQ(labels.insets.size(), 2U);
  EXPECT_GT(labels.figures.at(0).value, 6);
  for (int i = 0; i < 120; ++i) {
    EXPECT_NEAR(after.overlay.pixels()[i].g, after.output[120 + i], 0.5);
    const auto change = [&](int channel) {
      return std::abs(after.output[120 * channel + i] - pictures_.at<uchar>(3 + channel, i));
    };
    EXPECT_EQ(difference.readout.pixels()[i], std::max({change(0), change(1), change(2)}));
    EXPECT_EQ(labels.readout.pixels()[i], labels.output[120 + i] > labels.output[i]);
    EXPECT_EQ(heat.readout.pixels()[i], labels.output[120 + i]);
  }
  settings.set("channel", "2");
  EXPECT_TRUE(test::fails_with([&] { show("channel"); }, {"no channel 2", "2 channels"}));
}

}  // namespace
}  // namespace phaselens
