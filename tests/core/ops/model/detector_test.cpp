#include "core/formats/npz.h"
#include "core/inference/model_notes.h"
#include "tests/support/detectors.h"
#include "tests/support/model_fixture.h"
#include "tests/support/pictures.h"

namespace phaselens::test {
namespace {

constexpr Size kSize{200, 100};

// Nine boxes, as columns. The second overlaps the first, the third does too but is of the other class, the
// fourth reaches into the padding, and the rest score too little. `seen` is its input.
constexpr const char* kYolo =
    R"(yolo (float[1, 3, 64, 64] images) => (float[1, 6, 9] found, float[1, 3, 64, 64] seen)
  <float[1, 6, 9] table = {16, 17, 16, 56, 9, 9, 9, 9, 9,   32, 32, 32, 16, 9, 9, 9, 9, 9,   16, 16, 16, 16, 9, 9, 9, 9, 9,   16, 16, 16, 16, 9, 9, 9, 9, 9,
                           0.8, 0.7, 0.1, 0.3, 0.2, 0, 0, 0, 0,   0.1, 0.1, 0.9, 0, 0.1, 0, 0, 0, 0}> {
  found = Identity (table)
  seen = Identity (images)
})";

// Its one box is 20 wide, and starts at the picture's mean level.
constexpr const char* kFollower =
    R"(follower (float[3, H, W] image) => (float[1, 4] boxes, float[1] scores, int64[1] labels)
  <float[1, 4] gain = {255, 0, 255, 0}, float[1, 4] base = {0, 40, 20, 60}, float[1] sure = {0.9}, int64[1] kind = {3}> {
  mean = ReduceMean <keepdims = 0> (image)
  moved = Mul (mean, gain)
  boxes = Add (moved, base)
  scores = Identity (sure)
  labels = Identity (kind)
})";

class DetectorAdapter : public WithNetworks {
 protected:
  using Row = std::array<double, 6>;

  Finished detect(const std::string& net, std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"model", net, input_, "--out", boxes_});
    return succeed(flags);
  }

  // Each as class, score, x, y, width and height.
  void expect_boxes(const std::vector<Row>& expected) const {
    const PlainCsv boxes(boxes_);
    ASSERT_EQ(boxes.rows.size(), expected.size());
    for (std::size_t row = 0; row < expected.size(); ++row) {
      int field = 0;
      for (const char* column : {"class", "score", "x", "y", "width", "height"})
        EXPECT_NEAR(boxes.number(row, column), expected[row].at(field++), 2e-3) << row << ' ' << column;
    }
  }

  const std::string input_ = picture(kSize, [](int, int) { return Rgb{255, 51, 0}; });
  const std::string boxes_ = folder_ / "boxes.csv";
};

TEST_F(DetectorAdapter, ReadsDetrsFormBestFirst) {
  const std::string net = model(kDetr, R"({"labels": ["=cat", "dog"]})");
  EXPECT_TRUE(mentions(detect(net, {"--repeat", "2"}).out, {"DETR's form, on 1333x667", "2 in 1 frame"}));
  expect_boxes({{0, 0.9647, 100, 50, 100, 50}, {1, 0.7870, 20, 25, 60, 50}});
  EXPECT_TRUE(read_file(boxes_).starts_with("frame,class,label,score,x,y,width,height\n0,0,'=cat,"));
  detect(net, {"--score", "0.8"});
  expect_boxes({{0, 0.9647, 100, 50, 100, 50}});
  // With a name for every class, none is "no object".
  folder_.write("net.json", R"({"labels": ["cat", "dog", "all"], "score": 0.99})");
  detect(net);
  expect_boxes({{2, 0.9933, 0, 0, 200, 100}});
  EXPECT_TRUE(mentions(refusal({"model", net, input_, "--out", out_}), {"out.npy", ".csv", "--raw-out"}));
  EXPECT_TRUE(mentions(refusal({"filter", input_, "--method", "lattice", "--values", net}),
                       {"net.onnx", "detector"}));
}

TEST_F(DetectorAdapter, LetterboxesForYoloAndSuppressesWithinAClass) {
  const std::string net = model(kYolo);
  const std::string raw = folder_ / "raw.npz";
  EXPECT_TRUE(mentions(detect(net, {"--raw-out", raw, "--spans", folder_ / "spans.csv"}).out,
                       {"YOLO's form, on 64x64, letterboxed"}));
  expect_boxes({{1, 0.9, 25, 25, 50, 50}, {0, 0.8, 25, 25, 50, 50}, {0, 0.3, 150, 0, 50, 25}});
  EXPECT_TRUE(mentions(read_file(folder_ / "spans.csv"), {"host,model,non-maximum suppression"}));
  std::vector<float> seen(3 * 64 * 64);
  NpzFile(raw).array("seen").read(0, seen);
  for (int y = 0; y < 64; ++y)
    EXPECT_FLOAT_EQ(seen[(64 + y) * 64 + 5], (y >= 16 && y < 48 ? 51 : 114) / 255.0F) << y;
  detect(net, {"--overlap", "0.95"});
  EXPECT_EQ(PlainCsv(boxes_).rows.size(), 4);
}

TEST_F(DetectorAdapter, ReadsYolosOtherLayouts) {
  const auto rows_of = [&](int count, const std::string& row) {
    return model(fmt::format(R"(yolo (float[1, 3, 32, 32] images) => (float[1, {0}, 6] output0)
      <float[1, 1, 6] row = {{{1}}}, int64[6] pads = {{0, 0, 0, 0, {2}, 0}}> {{ output0 = Pad (row, pads) }})",
                             count, row, count - 1));
  };
  // Three anchors in each of 21 cells, with objectness.
  detect(rows_of(63, "16, 16, 8, 8, 0.8, 0.5"));
  expect_boxes({{0, 0.4, 75, 25, 50, 50}});
  // Corners, a score and a class.
  detect(rows_of(300, "12, 12, 20, 20, 0.8, 7"));
  expect_boxes({{7, 0.8, 75, 25, 50, 50}});
  EXPECT_TRUE(mentions(refusal({"model", rows_of(21, "1, 1, 1, 1, 30, 2"), input_}),
                       {"scores from 0 to 1", "timing"}));
}

TEST_F(DetectorAdapter, ReadsYolosListHoweverFewItsBoxes) {
  for (const int count : {1, 2, 6, 12}) {
    // Each row is four corners, a score and a class. The graph cannot tell how many it keeps.
    detect(model(fmt::format(R"(yolo (float[1, 3, 32, 32] images) => (float[1, N, 6] output0)
      <float[1, 1, 6] row = {{12, 12, 20, 20, 0.8, 7}}, int64[6] pads = {{0, 0, 0, 0, {}, 0}},
       int64[1] flat = {{-1}}, int64[1] start = {{0}}, int64[1] end = {{{}}}> {{
      rows = Pad (row, pads)
      levels = Reshape (images, flat)
      some = Slice (levels, start, end)
      keep = Cast <to = 9> (some)
      output0 = Compress <axis = 1> (rows, keep)
    }})",
                             count, count)),
           {"--adapter", "detector"});
    expect_boxes({{7, 0.8, 75, 25, 50, 50}});
  }
}

TEST_F(DetectorAdapter, ReadsBoxesScoresAndLabels) {
  detect(model(R"(listed (float[1, 3, 50, 50] images, int64[1, 2] orig_target_sizes)
      => (int64[1, 3] labels, float[1, 3, 4] boxes, float[1, 3] scores)
      <int64[1, 3] a = {4, 5, 6}, float[1, 3, 4] b = {0.1, 0.2, 0.3, 0.6,  0, 0, 1, 1,  0.5, 0.5, 1, 1}, float[1, 3] c = {0.6, 0.4, 0.7}> {
    labels = Identity (a)
    sides = Cast <to = 1> (orig_target_sizes)
    both = Concat <axis = 1> (sides, sides)
    boxes = Mul (b, both)
    scores = Identity (c)
  })"));
  expect_boxes({{6, 0.7, 100, 50, 100, 50}, {4, 0.6, 20, 20, 40, 40}});
}

TEST_F(DetectorAdapter, ItsBoxesMaskThisFrameOrTheNext) {
  const std::string net = model(kFollower);
  const std::string frames = greys(kSize, {20, 100, 160});
  const std::string sum = write_array(folder_ / "sum.npy", {1, 3, 1, 1}, {1, 1, 1});
  // For each frame, which of the three places was convolved.
  const auto convolved = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(),
                 {"sparse", frames, "--mask", net, "--weights", sum, "--block", "4", "--out", out_});
    EXPECT_TRUE(mentions(succeed(flags).out, {"the boxes of net.onnx"}));
    const Array sums(out_);
    std::string marks;
    for (std::size_t frame = 0; frame < sums.shape[0]; ++frame) {
      for (const int x : {30, 110, 170})
        marks += sums.values[frame * kSize.area() + 50 * kSize.width + x] > 0 ? 'x' : '.';
      marks += ' ';
    }
    return marks;
  };
  EXPECT_EQ(convolved({}), "x.. .x. ..x ");
  EXPECT_EQ(convolved({"--mask-frame", "last"}), "xxx x.. .x. ");
  EXPECT_EQ(convolved({"--mask-frame", "last", "--frames", "2:3"}), ".x. ");
}

TEST_F(DetectorAdapter, SeedsEachObjectWhereItIsFirstSeen) {
  const std::vector<std::string> chain{"model", model(kFollower), greys(kSize, {20, 24, 160, 164}),
                                       "then",  "track",          "--method",
                                       "fast",  "--out",          folder_ / "t.csv"};
  const auto queries = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), chain.begin(), chain.end());
    succeed(flags);
    const PlainCsv tracks(folder_ / "t.csv");
    std::vector<std::string> found;
    for (std::size_t row = 0; row < tracks.rows.size(); ++row) {
      if (tracks.text(row, "source") != "query") continue;
      found.push_back(fmt::format("{} {} {} {}", tracks.text(row, "id"), tracks.text(row, "frame"),
                                  tracks.number(row, "x"), tracks.number(row, "y")));
    }
    std::ranges::sort(found);
    return found;
  };
  EXPECT_EQ(queries({"--seed-every", "1"}),
            (std::vector<std::string>{"class 3-1 0 30 50", "class 3-2 2 170 50"}));
  const std::vector<std::string> grid = queries({"--seed-every", "0", "--grid", "2"});
  ASSERT_EQ(grid.size(), 4);
  EXPECT_EQ(grid.back(), "class 3-1-4 0 35 55");
  EXPECT_TRUE(mentions(refusal({"model", model(kChannelMeans), input_, "then", "track"}), {"no detector"}));
}

TEST_F(DetectorAdapter, ItsBoxesAreRenderedWithTheirLabels) {
  const std::string video = folder_ / "boxes.mp4";
  succeed({"model", model(kDetr), greys(kSize, {0, 0}), "--render", video});
  const Image<Rgb> frame = as_ffmpeg_shows(video, kSize, 2).at(1);
  const auto level = [&](int x, int y) {
    return frame.view().at(x, y).r + frame.view().at(x, y).g + frame.view().at(x, y).b;
  };
  EXPECT_GT(level(20, 60), 100);
  EXPECT_GT(level(21, 14), 100);
  EXPECT_LT(level(50, 60), 30);
}

TEST(ClassNames, AreReadFromUltralyticsMetadata) {
  EXPECT_EQ(parse_class_names(R"({0: 'person', 1: "potter's wheel", 2: '3: 4'})"),
            (std::vector<std::string>{"person", "potter's wheel", "3: 4"}));
  EXPECT_TRUE(parse_class_names("{0: 'cut").empty());
}

}  // namespace
}  // namespace phaselens::test
