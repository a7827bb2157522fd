#include "core/ops/sparse/sparse.h"

#include <numeric>
#include <opencv2/imgproc.hpp>

#include "app/operators.h"
#include "core/formats/npy.h"
#include "core/media/png_writer.h"
#include "core/media/texture_clip.h"
#include "core/ops/sparse/task/sparse_studies.h"
#include "core/pipeline/pipeline.h"
#include "tests/support/devices.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"
#include "tests/support/running.h"

namespace phaselens {
namespace {

using Flags = std::vector<std::pair<std::string, std::string>>;

Settings settings_with(const Flags& flags) {
  Settings settings(sparse_operator().spec);
  for (const auto& [name, value] : flags) settings.set(name, value);
  return settings;
}

std::size_t values_in(const Shape& shape) {
  return std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

// Ones, unless values are given.
std::string write_npy(const test::TempFolder& folder, std::string_view name, const Shape& shape,
                      std::vector<float> values = {}) {
  values.resize(values_in(shape), 1);
  return folder.write(
      name, npy_header(shape).append(reinterpret_cast<const char*>(values.data()), 4 * values.size()));
}

std::vector<float> read_npy(const std::string& path) {
  const NpyFile file(path);
  std::vector<float> values(values_in(file.shape()));
  file.read(0, values);
  return values;
}

void show_each(Backend& backend, const Clip& clip, const Flags& flags, FrameRange frames,
               const std::function<void(FrameResult&)>& take) {
  test::show_frames(clip, settings_with(flags), frames, backend.info().id, take);
}

std::vector<FrameResult> show(Backend& backend, const std::string& input, const Flags& flags,
                              FrameRange frames) {
  std::vector<FrameResult> all;
  show_each(backend, *open_clip(input), flags, frames,
            [&](FrameResult& result) { all.push_back(std::move(result)); });
  return all;
}

// With these the output is the input where the mask is, and zero elsewhere.
Flags passing_through(const test::TempFolder& folder, std::size_t channels, Flags flags) {
  flags.insert(flags.end(), {{"weights", write_npy(folder, "sum.npy", {1, channels, 1, 1})}, {"block", "1"}});
  return flags;
}

class SparseStageOn : public test::OnEachDevice {
 protected:
  test::TempFolder folder_;
};
RUN_ON_EACH_DEVICE(SparseStageOn);

TEST_P(SparseStageOn, TheCommandCrossCorrelatesInActiveBlocksAndWritesZerosElsewhere) {
  std::vector<float> input(2 * 4 * 6);
  std::iota(input.begin(), input.end(), 1.0F);
  std::vector<float> masks(input.size());
  masks[0] = masks[47] = 1;
  const test::Finished finished =
      test::run_phaselens({"sparse", write_npy(folder_, "in.npy", {2, 1, 4, 6}, input), "--mask",
                           write_npy(folder_, "mask.npy", {2, 4, 6}, masks), "--weights",
                           write_npy(folder_, "right.npy", {1, 1, 3, 3}, {0, 0, 0, 0, 0, 1, 0, 0, 0}),
                           "--bias", write_npy(folder_, "bias.npy", {1}, {-2.5}), "--relu", "--block", "4",
                           "--repeat", "2", "--device", GetParam(), "--out", folder_ / "out.npy"});
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_TRUE(test::mentions(finished.out, {"4x4 in, 2x2 out", "1.0 of 6 active", "83.3%"}));
  EXPECT_EQ(NpyFile(folder_ / "out.npy").shape(), (Shape{2, 1, 4, 6}));
  std::vector<float> expected(input.size());
  for (const int pixel : {1, 6, 7, 40, 46}) expected[pixel] = input[pixel + 1] - 2.5F;
  EXPECT_EQ(read_npy(folder_ / "out.npy"), expected);
}

TEST_P(SparseStageOn, OneFrameAloneGivesWhatAWholeRunGivesOnIt) {
  const std::string clip = write_clip(folder_ / "clip.mp4", {{96, 64}, 3, 2}, 5);
  const std::vector<FrameResult> whole = show(*backend_, clip, {}, {0, 5});
  EXPECT_EQ(whole[0].figures[0].value, 100);
  EXPECT_LT(whole[3].figures[0].value, 100);
  const std::vector<FrameResult> alone = show(*backend_, clip, {}, {3, 4});
  ASSERT_EQ(alone.size(), 1U);
  EXPECT_TRUE(alone[0].output == whole[3].output);
  EXPECT_TRUE(alone[0].overlay.pixels() == whole[3].overlay.pixels());

  test::run_phaselens({"sparse", clip, "--frames", "3:4", "--device", GetParam(), "--out",
                       folder_ / "out.npy", "--timings", folder_ / "times.csv"});
  EXPECT_TRUE(read_npy(folder_ / "out.npy") == whole[3].output);
  EXPECT_EQ(test::PlainCsv(folder_ / "times.csv").rows.size(), 1U);
}

TEST_P(SparseStageOn, AnImageArrivesExactlyAndTheOutputViewReadsItOut) {
  Image<Rgb> picture({3, 1});
  picture.view().at(1, 0) = {1, 20, 233};
  const std::string image = folder_.write("image.png", encode_png(std::as_const(picture).view()));
  const FrameResult result =
      show(*backend_, image, passing_through(folder_, 3, {{"mask", image}, {"view", "output"}}), {0, 1})[0];
  EXPECT_EQ(result.output, (std::vector<float>{0, 254, 0}));
  EXPECT_TRUE(std::isnan(result.readout.pixels()[0]));
  EXPECT_EQ(result.readout.pixels()[1], 254);
  EXPECT_TRUE(result.color_bar.has_value());
}

TEST_P(SparseStageOn, TheComparisonShowsTheMasksCostApart) {
  const auto clip = open_clip(write_clip(folder_ / "clip.mp4", {{64, 48}, 3, 2}, 4));
  const Plot plot = study_versus_dense(
      {*clip, 0, settings_with({{"width", "4"}}), Settings(pipeline_spec()), *backend_, {}, [](double) {}});
  ASSERT_EQ(plot.bars.size(), 2U);
  EXPECT_EQ(plot.bars[0].parts.size(), plot.bars[1].parts.size() + 2);
  for (const int part : {0, 1, 2}) EXPECT_GT(plot.bars[0].parts[part].milliseconds, 0) << part;
  EXPECT_GT(plot.bars[1].parts[0].milliseconds, 0);
  EXPECT_TRUE(test::mentions(plot.conclusions.back(), {"frames 1 to 3"}));
}

class SparseFiles : public testing::Test {
 protected:
  // For each frame, its rows as text.
  std::vector<std::string> marked(const Flags& flags) {
    std::vector<std::string> frames;
    for (const FrameResult& result : show(*backend_, input_, passing_through(folder_, 2, flags), {0, 2})) {
      std::string& text = frames.emplace_back();
      for (std::size_t i = 0; i < result.output.size(); ++i)
        text.append(i > 0 && i % 5 == 0 ? " " : "") += result.output[i] > 0 ? '#' : '.';
    }
    return frames;
  }

  testing::AssertionResult refuses(const Flags& flags, std::initializer_list<std::string_view> parts) {
    return test::fails_with([&] { show(*backend_, input_, flags, {0, 2}); }, parts);
  }

  test::TempFolder folder_;
  std::unique_ptr<Backend> backend_ = machine_devices().open("cpu");
  std::string input_ = write_npy(folder_, "input.npy", {2, 2, 2, 5});
};

TEST_F(SparseFiles, MasksComeFromArraysBoxesAndTheBrush) {
  const std::vector<std::string> fixed(2, ".##.. .....");
  for (const Shape& shape : {Shape{2, 5}, Shape{1, 2, 5}, Shape{1, 1, 2, 5}, Shape{2, 5, 1}}) {
    const std::string mask =
        write_npy(folder_, "mask.npy", shape, {0.5, 0.50001, 255, -1, NAN, 0, 0, 0, 0, 0});
    EXPECT_EQ(marked({{"mask", mask}, {"tolerance", "0.5"}}), fixed) << describe_shape(shape);
  }
  for (const char* table : {"x,y,w,h\n1,0,2,1\n", "x1;y1;x2;y2\n1,5;-3;2,5;0,5\n", "x0,y0,x1,y1\n1,0,3,1\n",
                            "width,height,xmin,ymin,xmax,ymax\n5,2,1,0,3,1\n"})
    EXPECT_EQ(marked({{"mask", folder_.write("boxes.csv", table)}}), fixed) << table;
  EXPECT_EQ(marked({{"mask", folder_.write("boxes.csv",
                                           "frame,x,y,width,height\n1,3,1,1e30,9\n0,0,0,1,2\n1,9,9,1,1\n")}}),
            (std::vector<std::string>{"#.... #....", "..... ...##"}));
  EXPECT_EQ(marked({{"mask", "brush"}, {"strokes", "1,1,2;1,0,-1"}})[1], "..#.. ###..");
}

TEST_F(SparseFiles, WrongShapesAndSmallBlocksGetAClearMessage) {
  const auto array = [&](const Shape& shape) { return write_npy(folder_, "wrong.npy", shape); };
  EXPECT_TRUE(refuses({{"weights", array({4, 3, 3, 3})}},
                      {"wrong.npy", "[4, 3, 3, 3]", "3 input channels", "input.npy has 2"}));
  EXPECT_TRUE(refuses({{"weights", array({4, 2, 2, 2})}}, {"wrong.npy", "2x2 kernels", "1 or 3"}));
  EXPECT_TRUE(refuses({{"weights", array({3, 3, 2, 8})}}, {"wrong.npy", "[k, k, in, out]"}));
  EXPECT_TRUE(refuses({{"weights", array({3, 3})}}, {"wrong.npy", "[out, in, k, k]"}));
  EXPECT_TRUE(refuses({{"weights", write_npy(folder_, "nan.npy", {1, 2, 1, 1}, {NAN})}}, {"nan.npy", "NaN"}));
  EXPECT_TRUE(refuses({{"bias", array({4, 4})}}, {"wrong.npy", "[16]"}));
  EXPECT_TRUE(refuses({{"mask", array({2, 5, 2})}}, {"wrong.npy", "2 masks of 2x5", "is 5x2", "[N, 2, 5]"}));
  EXPECT_TRUE(refuses({{"mask", array({3, 2, 5})}}, {"wrong.npy", "3 masks", "2 frames"}));
  EXPECT_TRUE(refuses({{"mask", array({2, 3, 2, 5})}}, {"wrong.npy", "[N, H, W]"}));
  EXPECT_TRUE(refuses(
      {{"mask", folder_.write("small.png", encode_png(ImageView<const Rgb>(Image<Rgb>({4, 4}).view())))}},
      {"small.png", "4x4", "5x2"}));
  EXPECT_TRUE(refuses({{"mask", folder_.write("a.csv", "x,y\n1,1\n")}}, {"a.csv", "width and height"}));
  EXPECT_TRUE(
      refuses({{"mask", folder_.write("a.csv", "x,y,w,h\n1,1,-1,1\n")}}, {"a.csv, line 2", "negative"}));
  EXPECT_TRUE(refuses({{"depth", "1"}, {"block", "2"}}, {"block of 2", "3x3 kernel", "3 or more"}));
  EXPECT_TRUE(refuses({{"depth", "3"}, {"block", "6"}}, {"7x7", "3 layers", "7 or more"}));
  EXPECT_TRUE(refuses({{"scatter", "add"}}, {"input.npy", "2 channels", "16"}));
  input_ = write_npy(folder_, "still.npy", {1, 1, 600, 600});
  EXPECT_TRUE(refuses({}, {"still.npy", "only one frame", "brush"}));
  EXPECT_TRUE(
      refuses({{"width", "512"}, {"depth", "8"}, {"block", "17"}}, {"still.npy", "GB", "larger blocks"}));
}

TEST_F(SparseFiles, TheSweepHasACurveAndAConclusionForEachBlockAndCanBeStopped) {
  const auto clip = open_clip(write_npy(folder_, "tensor.npy", {1, 2, 48, 64}));
  const std::stop_source stop;
  const Settings settings = settings_with({{"width", "4"}});
  const Settings pipeline(pipeline_spec());
  const StudyContext context{*clip, 0, settings, pipeline, *backend_, stop.get_token(), [](double) {}};
  const Plot plot = study_sweep(context);
  ASSERT_EQ(plot.curves.size(), 4U);
  for (std::size_t i = 0; i < 4; ++i) {
    EXPECT_TRUE(test::mentions(plot.conclusions.at(i + 1), {plot.curves[i].name}));
    for (const PlotPoint& point : plot.curves[i].points) EXPECT_GT(point.y, 0);
  }
  stop.request_stop();
  EXPECT_THROW(study_sweep(context), Cancelled);
}

TEST(BreakEven, IsWhereTheTimeLastFallsBelowDense) {
  EXPECT_EQ(break_even({"", {{0, 0.5}, {60, 2}}}), 40);
  EXPECT_EQ(break_even({"", {{0, 1.1}, {10, 0.5}, {70, 2}, {90, 5}}}), 50);
  EXPECT_EQ(break_even({"", {{0, 1.1}, {90, 5}}}), 0);
  EXPECT_EQ(break_even({"", {{0, 0.2}, {90, 0.9}}}), std::nullopt);
}

// The cars are told another way: as what differs much from the empty first frame, once that is as bright.
cv::Mat1b find_cars(const Frame& frame, const Frame& empty) {
  const auto halved = [](const Plane& plane) {
    cv::Mat1b small;
    cv::resize(cv::Mat1b(plane.height, plane.width, const_cast<std::uint8_t*>(plane.data), plane.stride),
               small, {384, 216}, 0, 0, cv::INTER_AREA);
    return cv::Mat1f(small);
  };
  const cv::Mat1f luma = halved(frame.y) - 16;
  const cv::Mat1f ground = halved(empty.y) - 16;
  // No car comes into the right quarter.
  const double gain = cv::mean(luma.colRange(288, 384))[0] / cv::mean(ground.colRange(288, 384))[0];
  cv::Mat1b cars = (cv::abs(luma - ground * gain) > 50) | (cv::abs(halved(frame.v) - halved(empty.v)) > 20);
  cv::morphologyEx(cars, cars, cv::MORPH_OPEN, cv::Mat1b::ones(7, 7));
  return cars;
}

TEST_F(SparseFiles, TheMotionMaskFollowsRealCarsThroughExposureChanges) {
  SKIP_WITHOUT_REAL_DATA();
  const auto clip = open_clip(test::real_data("media/fixed_camera_cars_768x432.mp4"));
  const auto reader = clip->make_reader(1);
  const Frame empty = reader->read(0, {});
  const Flags flags{{"kernel", "1"}, {"width", "1"}, {"depth", "1"}, {"block", "4"}, {"view", "output"}};
  std::array<double, 4> pixels{};
  auto& [of_cars, of_cars_marked, of_mask, of_mask_astray] = pixels;
  show_each(*backend_, *clip, flags, clip->info().all_frames(),
            [&pixels, &reader, &empty](FrameResult& result) {
              cv::Mat1f values(432, 768, result.readout.view().data);
              cv::patchNaNs(values, -1);
              cv::Mat1b mask;
              cv::resize(values >= 0, mask, {384, 216}, 0, 0, cv::INTER_NEAREST);
              const cv::Mat1b cars = find_cars(reader->read(result.frame, {}), empty);
              cv::Mat1b near_cars;
              cv::dilate(cars, near_cars, cv::Mat1b::ones(49, 49));
              const std::array<cv::Mat, 4> parts{cars, cars & mask, mask, mask & ~near_cars};
              for (std::size_t i = 0; i < 4; ++i) pixels[i] += cv::countNonZero(parts[i]);
              // The road is empty here, while the exposure recovers by up to 5% a frame.
              if (result.frame < 50 || result.frame >= 349) {
                EXPECT_EQ(cv::countNonZero(mask), 0) << result.frame;
              }
            });
  std::printf("%.1f%% of the cars is marked; %.1f%% of the mask is over 48 pixels from one\n",
              100 * of_cars_marked / of_cars, 100 * of_mask_astray / of_mask);
  EXPECT_GT(of_cars_marked / of_cars, 0.95);
  EXPECT_LT(of_mask_astray / of_mask, 0.05);
}

}  // namespace
}  // namespace phaselens
