#include <fmt/core.h>

#include <opencv2/dnn.hpp>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ops/sparse/compute/mask_reducer.h"
#include "core/ops/sparse/compute/sparse_convolver.h"
#include "tests/bench/bench.h"

namespace phaselens::bench {
namespace {

constexpr Size kSize{704, 400};
constexpr Size kPyramidSize{864, 416};
constexpr int kChannels = 32;

// One rectangle that covers a tenth, off the grid of blocks.
cv::Mat1w tenth_mask(Size size, int left, int top) {
  cv::Mat1w mask = cv::Mat1w::zeros(size.height, size.width);
  const int height = size.height * 8 / 25;
  mask(cv::Rect(left, top, divide_up(static_cast<int>(size.area()), 10 * height), height)) =
      portable::kMaskOne;
  return mask;
}

MaskLevels levels_of(const cv::Mat1w& mask) { return {mask[0], mask.total()}; }

cv::dnn::Net opencv_network(ConvolutionLayer layer) {
  cv::dnn::LayerParams parameters;
  parameters.set("kernel_size", 3);
  parameters.set("pad", 1);
  parameters.set("num_output", kChannels);
  parameters.blobs = {cv::Mat({kChannels, kChannels, 3, 3}, CV_32F, layer.weights.data()).clone(),
                      cv::Mat(layer.bias, true)};
  cv::dnn::Net network;
  network.addLayerToPrev("convolution", "Convolution", parameters);
  return network;
}

void race_on(int threads) {
  ThreadPool pool(threads);
  cv::setNumThreads(threads);
  Recorder untimed(0, false);
  cv::Mat input(std::vector{1, kChannels, kSize.height, kSize.width}, CV_32F);
  cv::RNG(1).fill(input, cv::RNG::UNIFORM, -1, 1);
  Frame frame;
  frame.tensor = input.ptr<float>();

  SparseJob job{kSize, seeded_layers(kChannels, {kChannels, 1})};
  job.stack.layers[0].has_relu = false;
  const auto make = [&] {
    auto convolver = make_cpu_sparse_convolver(job, pool, untimed);
    convolver->take_input(frame);
    return convolver;
  };
  const auto dense = make();
  job.grids = {make_grid(kSize, 16, 1, {})};
  const auto still = make();
  const auto jumping = make();
  job.is_fused = false;
  const auto in_steps = make();
  const std::array masks{tenth_mask(kSize, 101, 53), tenth_mask(kSize, 430, 233)};
  const cv::Mat1w pyramid_mask = tenth_mask(kPyramidSize, 101, 53);
  MaskReducer pyramid(kPyramidSize, detector_pyramid(kPyramidSize, make_grid(kPyramidSize, 16, 1, {}), {}),
                      pool);
  cv::dnn::Net network = opencv_network(job.stack.layers[0]);
  network.setInput(input);
  cv::Mat theirs;

  int jumps = 0;
  const auto ms =
      race({[&] { dense->launch(frame, {}); }, [&] { still->launch(frame, levels_of(masks[0])); },
            [&] { jumping->launch(frame, levels_of(masks[++jumps % 2])); },
            [&] { in_steps->launch(frame, levels_of(masks[0])); }, [&] { theirs = network.forward(); },
            [&] { pyramid.reduce(levels_of(pyramid_mask), 0, 10); }},
           21);
  const cv::Mat ours(theirs.dims, theirs.size.p, CV_32F, const_cast<float*>(dense->result().output.data()));
  if (cv::norm(ours, theirs, cv::NORM_INF | cv::NORM_RELATIVE) > 1e-4)
    throw Error("OpenCV's convolution differs.");

  const auto row = [&](const std::string& what, int us, const std::string& peer, int them,
                       const std::string& target) {
    print_row(what + ", " + counted(threads, "thread"), ms[us], peer, ms[them],
              fmt::format("{:.1f}x faster", ms[them] / ms[us]), target);
  };
  row("dense 3x3, 32 channels", 0, "OpenCV DNN", 4, "1x");
  row("sparse on 10%, with reduction", 1, "dense", 0, "5x");
  row("the same, mask jumping", 2, "dense", 0, "5x");
  row("the same, still and in steps", 3, "dense", 0, "");
  print_row("ten-size pyramid, " + counted(threads, "thread"), ms[5], "dense", ms[0],
            fmt::format("{:.2f}% of it", 100 * ms[5] / ms[0]), "under 2%");
}

const Benchmark kSparse("sparse", [] {
  race_on(1);
  if (available_cores() > 1) race_on(available_cores());
});

}  // namespace
}  // namespace phaselens::bench
