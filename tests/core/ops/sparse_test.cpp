#include <rapidcheck.h>

#include <opencv2/imgproc.hpp>

#include "app/operators.h"
#include "core/base/memory_source.h"
#include "core/base/simd.h"
#include "core/ops/sparse/compute/sparse_stage.h"
#include "core/pipeline/pipeline.h"
#include "core/profile/summary.h"
#include "core/sample/moving_texture.h"
#include "tests/support/devices.h"

namespace phaselens {
namespace {

struct Outcome {
  std::vector<float> output;
  cv::Mat1w mask;
  std::vector<std::vector<int>> blocks;
};

struct Trial {
  std::vector<Outcome> frames;
  Profile profile;
};

Trial run(Backend& backend, SparseJob job, const std::vector<Frame>& frames,
          const std::vector<cv::Mat1w>& masks, SparseReadBack read_back = SparseReadBack::everything,
          const char* threads = "0") {
  Trial run;
  const int height = job.size.height;
  const auto keep = [&](int, const SparseResult& result) {
    Outcome& outcome = run.frames.emplace_back(Outcome{{result.output.begin(), result.output.end()}, {}, {}});
    if (!result.mask.empty())
      outcome.mask = cv::Mat1w(std::vector(result.mask.begin(), result.mask.end()), true).reshape(1, height);
    for (const std::span<const int> list : result.blocks)
      outcome.blocks.emplace_back(list.begin(), list.end());
  };
  SparseStage::Links links{.has_exact_input = frames[0].tensor != nullptr, .sink = keep};
  if (!masks.empty())
    links.mask_at = [&](int frame) { return MaskLevels(masks[frame][0], masks[frame].total()); };
  job.read_back = read_back;
  MemorySource source(frames);
  SparseStage stage(job, source.info().all_frames(), links);
  Recorder recorder;
  run_pipeline(source, backend, std::array<Stage*, 1>{&stage}, {}, recorder,
               {.threads = std::stoi(threads), .prefetch = 0});
  run.profile = recorder.finish();
  return run;
}

// The values must outlive the frame.
Frame tensor_frame(const cv::Mat1f& values, Size size) {
  Frame frame = grey_frame(Image<std::uint8_t>(size));
  frame.tensor = values[0];
  frame.tensor_channels = values.rows / size.height;
  return frame;
}

cv::Mat1f noise(Size size, int channels, cv::RNG& random) {
  cv::Mat1f values(size.height * channels, size.width);
  random.fill(values, cv::RNG::UNIFORM, -1, 1);
  return values;
}

// By OpenCV's filter2D, which is a cross-correlation. Channels lie one below another.
cv::Mat1d dense_reference(const cv::Mat1d& input, const LayerStack& stack) {
  const int height = input.rows / stack.inputs();
  const auto channel = [&](const cv::Mat1d& all, int index) {
    return all.rowRange(index * height, (index + 1) * height);
  };
  cv::Mat1d values = input;
  for (ConvolutionLayer layer : stack.layers) {
    const cv::Mat1f filters(layer.outputs * layer.inputs, layer.kernel * layer.kernel, layer.weights.data());
    cv::Mat1d sums(layer.outputs * height, input.cols, 0.0);
    for (int filter = 0; filter < filters.rows; ++filter) {
      cv::Mat1d part;
      cv::filter2D(channel(values, filter % layer.inputs), part, -1,
                   filters.row(filter).reshape(1, layer.kernel), {-1, -1},
                   filter % layer.inputs == 0 ? layer.bias[filter / layer.inputs] : 0,
                   cv::BORDER_CONSTANT | cv::BORDER_ISOLATED);
      channel(sums, filter / layer.inputs) += part;
    }
    values = layer.has_relu ? cv::Mat1d(cv::max(sums, 0)) : sums;
  }
  return stack.adds_input ? cv::Mat1d(values + input) : values;
}

// Straight from the definition, on a mask of zeros and ones. Marks the pixels that the blocks write.
std::vector<int> expected_blocks(const cv::Mat1w& mask, int block, int kernel, const Pooling& pooling,
                                 cv::Mat1b& written) {
  const int stride = block - kernel + 1;
  const cv::Rect picture({}, mask.size());
  written = cv::Mat1b::zeros(mask.size());
  std::vector<int> blocks;
  int number = 0;
  for (int top = 0; top < mask.rows; top += stride) {
    for (int left = 0; left < mask.cols; left += stride, ++number) {
      const int marked =
          cv::countNonZero(mask(cv::Rect(left - kernel / 2, top - kernel / 2, block, block) & picture));
      const double pooled =
          pooling.is_averaged ? static_cast<double>(marked) / (block * block) : std::min(marked, 1);
      if (pooled <= pooling.tolerance) continue;
      blocks.push_back(number);
      written(cv::Rect(left, top, stride, stride) & picture) = 1;
    }
  }
  return blocks;
}

// Full, a box, only the edge, empty, and speckled.
std::vector<cv::Mat1w> masks_of_every_kind(Size size, cv::RNG& random) {
  std::vector<cv::Mat1w> masks;
  for (const int level : {1, 0, 1, 0, 0})
    masks.emplace_back(size.height, size.width, level * portable::kMaskOne);
  masks[1](cv::Rect(size.width / 3, size.height / 4, size.width / 2, size.height / 2)) = portable::kMaskOne;
  if (size.width > 2 && size.height > 2) masks[2](cv::Rect(1, 1, size.width - 2, size.height - 2)) = 0;
  for (int i = 0; i < 4; ++i)
    masks[4](random.uniform(0, size.height), random.uniform(0, size.width)) = portable::kMaskOne;
  return masks;
}

double relative_error(const std::vector<float>& output, const cv::Mat1d& expected, double scale) {
  const cv::Mat1d got = cv::Mat1f(output).reshape(1, expected.rows);
  return cv::checkRange(got) ? cv::norm(got, expected, cv::NORM_INF) / std::max(scale, 1e-3) : INFINITY;
}

void check_any_job(Backend& backend) {
  const auto pick = [](int least, int most) {
    return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
  };
  const Size size{pick(1, 61), pick(1, 37)};
  const int inputs = pick(0, 3) == 0 ? pick(15, 19) : pick(1, 4);
  const FilterBank bank{pick(1, 19), pick(1, 2), pick(0, 3) == 0 ? 1 : 3, static_cast<unsigned>(pick(0, 99)),
                        pick(0, 3) == 0};
  SparseJob job{size, seeded_layers(inputs, bank)};
  const int kernel = 2 * job.stack.margin() + 1;
  const int block = kernel + pick(0, 20);
  const Pooling pooling{pick(0, 1) == 1, std::array{0.0, 0.1, 0.25}[pick(0, 2)]};
  cv::RNG random(bank.seed + 1);
  const cv::Mat1f input = noise(size, inputs, random);
  const cv::Mat1d dense = dense_reference(input, job.stack);
  const double scale = cv::norm(dense, cv::NORM_INF);
  const Frame frame = tensor_frame(input, size);
  RC_ASSERT(relative_error(run(backend, job, {frame}, {}).frames[0].output, dense, scale) < 1e-4);

  job.grids = {make_grid(size, block, job.stack.margin(), pooling)};
  job.is_fused = pick(0, 1) == 1;
  job.syncs_on_host = pick(0, 1) == 1;
  const std::vector<cv::Mat1w> masks = masks_of_every_kind(size, random);
  const Trial sparse = run(backend, job, std::vector(masks.size(), frame), masks);
  for (std::size_t i = 0; i < masks.size(); ++i) {
    cv::Mat1b written;
    RC_ASSERT(sparse.frames[i].blocks[0] == expected_blocks(masks[i], block, kernel, pooling, written));
    cv::Mat1d expected = job.stack.adds_input ? cv::Mat1d(input) : cv::Mat1d(dense.size(), 0.0);
    dense.copyTo(expected, cv::repeat(written, job.stack.outputs(), 1));
    RC_ASSERT(relative_error(sparse.frames[i].output, expected, scale) < 1e-4);
  }
}

int count_spans(const Profile& profile, int step, std::string_view name) {
  return static_cast<int>(std::ranges::count_if(
      profile.spans, [&](const Span& span) { return span.step == step && span.name.text() == name; }));
}

class SparseConvolution : public test::OnEachDevice {};
RUN_ON_EACH_DEVICE(SparseConvolution);

TEST_P(SparseConvolution, EqualsTheDenseReferenceInActiveBlocksForAnySizeAndMask) {
  EXPECT_TRUE(rc::check([&] { check_any_job(*backend_); }));
}

TEST_P(SparseConvolution, EveryFormGivesTheSameBitsOnAFullMask) {
  const Size size{301, 53};
  cv::RNG random(1);
  const cv::Mat1f input = noise(size, 3, random);
  const Frame frame = tensor_frame(input, size);
  SparseJob job{size, seeded_layers(3, {9, 3})};
  const std::vector<float> dense = run(*backend_, job, {frame}, {}).frames[0].output;
  for (const int block : {10, 32, 256}) {
    job.grids = {make_grid(size, block, job.stack.margin(), {})};
    for (const bool is_fused : {true, false}) {
      job.is_fused = is_fused;
      const Trial sparse = run(*backend_, job, {frame}, {cv::Mat1w(size.height, size.width, 1)},
                               SparseReadBack::output, is_fused ? "3" : "1");
      EXPECT_TRUE(sparse.frames[0].output == dense) << block << (is_fused ? " fused" : " in steps");
    }
  }
}

TEST_P(SparseConvolution, ThePyramidTakesOneLaunchOrTenRoundTripsAndGivesTheSameBlocks) {
  const Size size{864, 416};
  cv::RNG random(2);
  const cv::Mat1f input = noise(size, 1, random);
  const std::vector frames(2, tensor_frame(input, size));
  const std::vector<cv::Mat1w> masks = masks_of_every_kind(size, random);
  SparseJob job{size, seeded_layers(1, {1, 1})};
  job.grids = detector_pyramid(size, make_grid(size, 16, 1, {}), {});
  const Trial batched = run(*backend_, job, frames, {masks[2], masks[4]});
  job.syncs_on_host = true;
  const Trial apart = run(*backend_, job, frames, {masks[2], masks[4]});
  EXPECT_EQ(batched.frames[1].blocks, apart.frames[1].blocks);
  EXPECT_TRUE(batched.frames[1].output == apart.frames[1].output);
  EXPECT_EQ(count_spans(batched.profile, 1, "reduce_mask"), 1);
  EXPECT_EQ(count_spans(apart.profile, 1, "reduce_mask"), 10);
  EXPECT_EQ(
      count_spans(apart.profile, 1, "wait for device") - count_spans(batched.profile, 1, "wait for device"),
      backend_->info().has_queues() ? 10 : 0);

  // Each level is the same as a mask that has really been halved.
  ASSERT_EQ(batched.frames[1].blocks.size(), 10U);
  for (std::size_t i = 0; i < 10; ++i) {
    const int scale = job.grids[i].margin;
    cv::Mat1w level;
    cv::resize(masks[4], level, {size.width / scale, size.height / scale}, 0, 0, cv::INTER_AREA);
    cv::Mat1b written;
    EXPECT_EQ(batched.frames[1].blocks[i], expected_blocks(level, job.grids[i].side / scale, 3, {}, written))
        << i;
  }
}

TEST_P(SparseConvolution, ReducesWideMasksWithMoreBlocksThanThreads) {
  const Size size{4501, 9};
  cv::RNG random(3);
  const cv::Mat1f input = noise(size, 1, random);
  const cv::Mat1w mask = cv::Mat1w(input > 0.9) / 255 * portable::kMaskOne;
  for (const auto& [block, pooling] : {std::pair(3, Pooling{}), {5, Pooling{true, 0.08}}}) {
    const SparseJob job{size, seeded_layers(1, {1, 1}), {make_grid(size, block, 1, pooling)}};
    cv::Mat1b written;
    EXPECT_EQ(run(*backend_, job, {tensor_frame(input, size)}, {mask}).frames[0].blocks[0],
              expected_blocks(mask, block, 3, pooling, written));
  }
}

SparseJob motion_job(Size size) {
  return {size, seeded_layers(3, {2, 1}), {make_grid(size, 16, 1, {})}, MaskOrigin::motion};
}

// A still texture with sensor noise, and a bright square on it unless that is empty.
Frame scene(Size size, const cv::Rect& square, double gain, double offset, int seed) {
  const Frame texture = MovingTexture{size}.frame(0);
  Image<std::uint8_t> luma(size);
  cv::Mat1b picture(size.height, size.width, luma.view().data);
  std::copy_n(texture.y.data, size.area(), picture.data);
  cv::Mat1f levels = cv::Mat1f(picture) * 0.4 + 40;
  levels(square) = 200;
  cv::RNG random(seed);
  cv::Mat1f(levels * gain + offset + 4 * noise(size, 1, random)).convertTo(picture, CV_8U);
  return grey_frame(std::move(luma));
}

TEST_P(SparseConvolution, MotionMarksWhatMovesAndNotAChangeOfExposure) {
  for (const Size size : {Size{322, 243}, Size{811, 650}}) {
    const cv::Rect square(100, 80, 24, 24);
    const cv::Rect moved = square + cv::Point(7, 3);
    const std::vector frames{scene(size, square, 1, 0, 1), scene(size, square, 0.7, 0, 2),
                             scene(size, square, 0.7, 30, 3), scene(size, moved, 0.7 * 1.3, 30 * 1.3, 4),
                             scene(size, square, 0.7 * 1.23, 30 * 1.23, 5)};
    const Trial found = run(*backend_, motion_job(size), frames, {});
    for (const int still : {0, 1, 2}) EXPECT_EQ(cv::countNonZero(found.frames[still].mask), 0) << still;
    // A jump of 30% hides faint edges, and one of 5% does not.
    EXPECT_GT(cv::countNonZero(found.frames[3].mask(moved)), 0.8 * moved.area());
    EXPECT_EQ(cv::countNonZero(found.frames[4].mask(square)), square.area());
    const cv::Rect around = (square | moved) - cv::Point(16, 16) + cv::Size(32, 32);
    for (const Outcome& outcome : found.frames)
      EXPECT_EQ(cv::countNonZero(outcome.mask(around)), cv::countNonZero(outcome.mask));
  }
}

TEST_P(SparseConvolution, FindsTheMotionAndTheColoursThatTheCpuDoes) {
  for (const Size size : {Size{1, 1}, Size{5, 3}, Size{2101, 23}, Size{171, 130}}) {
    const std::vector<Frame> frames = MovingTexture{size}.frames(2);
    const Outcome got = run(*backend_, motion_job(size), frames, {}).frames[1];
    const Outcome expected =
        run(*machine_devices().open("cpu"), motion_job(size), frames, {}, SparseReadBack::everything, "1")
            .frames[1];
    EXPECT_EQ(cv::norm(got.mask, expected.mask, cv::NORM_INF), 0);
    EXPECT_LT(cv::norm(got.output, expected.output, cv::NORM_INF), 1e-2);
  }
}

TEST_P(SparseConvolution, WarmStepsAllocateNothingAndReadBackOnlyTheCount) {
  const Size size{96, 64};
  SparseJob job = motion_job(size);
  job.is_fused = false;
  const Profile profile =
      run(*backend_, job, MovingTexture{size}.frames(4), {}, SparseReadBack::count).profile;
  const Analysis analysis(profile);
  for (const StepTiming& timing : std::span(analysis.timings()).subspan(1)) {
    EXPECT_EQ(timing.busy[Phase::setup], 0);
    EXPECT_EQ(timing.download_bytes, backend_->info().has_queues() ? 4 : 0);
  }
  for (const char* name : {"reduce_mask", "gather_blocks", "convolve_3x3", "scatter_blocks"})
    EXPECT_EQ(count_spans(profile, 2, name), 1) << name;
}

TEST(SparseConvolutionOnCpu, EveryVectorWidthIsRight) {
  const Size size{71, 45};
  cv::RNG random(4);
  const cv::Mat1f input = noise(size, 5, random);
  const SparseJob job{size, seeded_layers(5, {.width = 13, .is_residual = true})};
  const cv::Mat1d dense = dense_reference(input, job.stack);
  const auto backend = machine_devices().open("cpu");
  for (const SimdLevel level : {SimdLevel::baseline, SimdLevel::sse4, SimdLevel::avx2, SimdLevel::avx512}) {
    limit_simd_level(level);
    EXPECT_LT(relative_error(run(*backend, job, {tensor_frame(input, size)}, {}).frames[0].output, dense,
                             cv::norm(dense, cv::NORM_INF)),
              1e-4)
        << simd_level_name(level);
  }
}

TEST(MaskLevels, RoundingNeverCrossesTheTolerance) {
  for (const double tolerance : {0.0, 0.3, 0.5, 1.0 / 3}) {
    const Pooling pooling{false, tolerance};
    const unsigned threshold = make_grid({8, 8}, 4, 1, pooling).threshold;
    const auto at = static_cast<float>(tolerance);
    EXPECT_LE(pooling.level_of(at), threshold);
    EXPECT_GT(pooling.level_of(std::nextafter(at, 1.0F)), threshold);
    EXPECT_EQ(pooling.level_of(255), portable::kMaskOne);
    EXPECT_EQ(pooling.level_of(NAN), 0);
    EXPECT_EQ(pooling.level_of(-1), 0);
  }
}

}  // namespace
}  // namespace phaselens
