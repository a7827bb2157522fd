#include "core/ops/sparse/task/sparse_setup.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/npy.h"
#include "core/inference/model_file.h"
#include "core/ops/sparse/task/lagged_mask.h"
#include "core/ops/sparse/task/network_mask.h"

namespace phaselens {
namespace {

constexpr std::size_t kMostOutputs = 4096;
constexpr double kMostWeights = 1 << 28;

std::vector<float> read_finite(const NpyFile& file, std::size_t count, const std::string& path) {
  std::vector<float> values(count);
  file.read(0, values);
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
    throw Error(path + ": it holds NaN or infinity. Save finite float32 values.");
  return values;
}

ConvolutionLayer read_weights(const std::string& path, int inputs, const std::string& input_path) {
  const NpyFile file(path);
  const Shape& shape = file.shape();
  const auto refuse = [&](const std::string& cause) {
    return Error(fmt::format("{}: its shape {} {}.", path, describe_shape(shape), cause));
  };
  const auto is_kernel = [&](int axis) {
    return shape[axis] == shape[axis + 1] && (shape[axis] == 1 || shape[axis] == 3);
  };
  const auto channels = static_cast<std::size_t>(inputs);
  if (shape.size() != 4) throw refuse("is not that of convolution weights. Save them as [out, in, k, k]");
  if (!is_kernel(2) && is_kernel(0) && shape[2] == channels && shape[2] != shape[3])
    throw refuse("looks like [k, k, in, out]. Save transpose(3, 2, 0, 1) of it, which is [out, in, k, k]");
  if (!is_kernel(2)) {
    throw refuse(fmt::format("has {}x{} kernels. Save weights as [out, in, k, k], with a k of 1 or 3",
                             shape[2], shape[3]));
  }
  if (shape[1] != channels) {
    throw refuse(fmt::format("is for {}, but {} has {}. Save weights as [out, {}, k, k]",
                             counted(static_cast<std::int64_t>(shape[1]), "input channel"), input_path,
                             inputs, inputs));
  }
  const std::size_t count = shape[0] * shape[1] * shape[2] * shape[3];
  if (shape[0] > kMostOutputs || static_cast<double>(count) > kMostWeights)
    throw refuse(fmt::format("is too large. Use at most {} outputs and a gigabyte of weights", kMostOutputs));
  return {inputs, static_cast<int>(shape[0]), static_cast<int>(shape[2]), read_finite(file, count, path)};
}

std::vector<float> read_bias(const std::string& path, int outputs) {
  const NpyFile file(path);
  Shape sides = file.shape();
  std::erase(sides, 1);
  if (sides != (outputs == 1 ? Shape() : Shape{static_cast<std::size_t>(outputs)})) {
    throw Error(fmt::format("{}: its shape {} does not suit a layer with {}. Save the biases as [{}].", path,
                            describe_shape(file.shape()), counted(outputs, "output"), outputs));
  }
  return read_finite(file, outputs, path);
}

LayerStack make_stack(const SparseParams& params, int inputs, const std::string& input_path) {
  const std::string& weights = params.weights;
  LayerStack stack = !weights.empty() ? LayerStack{{read_weights(weights, inputs, input_path)}}
                                      : seeded_layers(inputs, {params.width, params.layers, params.kernel,
                                                               params.seed, params.is_residual});
  ConvolutionLayer& last = stack.layers.back();
  last.has_relu = params.has_relu;
  if (!params.bias.empty()) last.bias = read_bias(params.bias, last.outputs);
  stack.adds_input = stack.adds_input || params.adds_input;
  if (stack.adds_input && last.outputs != inputs) {
    throw Error(fmt::format(
        "{}: its {} cannot be added to an output of {}. Give the last layer {}, or scatter by overwriting.",
        input_path, counted(inputs, "channel"), last.outputs, counted(inputs, "output")));
  }
  return stack;
}

// Only for what is quick to read, and of one kind throughout.
std::optional<Frame> look_at(const Clip& clip) {
  const ClipInfo& info = clip.info();
  std::error_code ignored;
  const bool is_file = !info.is_live && std::filesystem::is_regular_file(info.path, ignored);
  if (!is_file || (info.frames > 1 && !is_npy_file(info.path))) return std::nullopt;
  return clip.make_reader(1)->read(0, {});
}

}  // namespace

SparseSetup::SparseSetup(SparseParams params, const Clip& clip) : params_(std::move(params)), clip_(clip) {
  const Frame first = look_at(clip).value_or(Frame{});
  has_exact_input_ = first.tensor != nullptr || !first.rgb.empty();
  stack_ = make_stack(params_, first.tensor != nullptr ? first.tensor_channels : 3, clip.info().path);
}

SparseJob SparseSetup::dense_job() const {
  SparseJob job{clip_.info().size, stack_};
  require_room(job);
  return job;
}

SparseJob SparseSetup::sparse_job(int block) const {
  const int reach = 2 * stack_.margin() + 1;
  if (block < reach) {
    const std::string kernel = reach == 3 ? "the 3x3 kernel"
                                          : fmt::format("the {0}x{0} kernel that {1} layers of 3x3 add up to",
                                                        reach, stack_.margin());
    throw Error(
        fmt::format("A block of {} is smaller than {}, so it has no output. Use a block of {} or more.",
                    block, kernel, reach));
  }
  const Size size = clip_.info().size;
  const BlockGrid grid = make_grid(size, block, stack_.margin(), params_.pooling);
  SparseJob job{
      .size = size,
      .stack = stack_,
      .grids = params_.with_pyramid ? detector_pyramid(size, grid, params_.pooling) : std::vector{grid},
      .is_fused = params_.is_fused,
      .syncs_on_host = params_.syncs_on_host};
  require_room(job);
  return job;
}

SparseSetup::Masked SparseSetup::masked_job(const NetworkHost& networks) const {
  SparseJob job = sparse_job(params_.block);
  const std::string& mask = params_.mask;
  if (params_.has_motion_mask() || mask.empty()) {
    if (clip_.info().frames == 1) {
      throw Error(
          clip_.info().path +
          ": it has only one frame, so nothing moves. Choose the brush or a file as the mask, or run dense.");
    }
    job.mask = MaskOrigin::motion;
    job.motion_threshold = params_.threshold;
    return {std::move(job), nullptr};
  }
  std::unique_ptr<MaskSource> source =
      params_.has_brush_mask() ? brush_mask(params_.strokes, job.size, params_.pooling)
      : is_model_path(mask)    ? network_mask(mask, job.size, params_.pooling, networks)
                               : open_mask(mask, clip_.info(), params_.pooling);
  if (params_.mask_lags && source->changes()) source = lagged_mask(std::move(source), clip_, params_.pooling);
  job.mask = source->changes() ? MaskOrigin::changing : MaskOrigin::fixed;
  return {std::move(job), std::move(source)};
}

// For any device. Kernels count a tensor's values in an int, with room for the last threads to overshoot.
void SparseSetup::require_room(const SparseJob& job) const {
  constexpr double kMostValues = 2e9;
  const std::size_t tensors_between =
      std::min<std::size_t>(stack_.layers.size() + (job.is_fused ? -1 : 1), 2);
  const bool has_stacks = !job.is_dense() && tensors_between > 0;
  const double stacked_pixels =
      has_stacks ? static_cast<double>(block_count(job.grids[0])) * job.grids[0].side * job.grids[0].side : 0;
  const double largest =
      std::max(stacked_pixels, static_cast<double>(job.size.area())) * stack_.most_channels();
  const double bytes = sizeof(float) * (static_cast<double>(job.input_values() + job.output_values()) +
                                        static_cast<double>(tensors_between) * largest);
  if (largest <= kMostValues && bytes <= usable_memory_bytes()) return;
  throw Error(fmt::format("{}: {} at {}x{} would take {:.1f} GB, which is too much. Use fewer channels{}.",
                          clip_.info().path, counted(stack_.most_channels(), "channel"), job.size.width,
                          job.size.height, bytes / 1e9,
                          has_stacks ? ", larger blocks or a smaller picture" : " or a smaller picture"));
}

std::string describe_layers(const LayerStack& stack) {
  std::string text = counted(stack.inputs(), "channel");
  for (const ConvolutionLayer& layer : stack.layers)
    text += fmt::format(", {0}x{0} to {1}", layer.kernel, layer.outputs);
  return stack.adds_input ? text + ", added to the input" : text;
}

}  // namespace phaselens
