#include "cuda/sparse/device_sparse_convolver.h"

#include <utility>

#include "core/ops/preprocess/compute/preprocess_settings.h"
#include "core/ops/sparse/compute/sparse_convolver.h"
#include "cuda/runtime/device_frames.h"
#include "cuda/sparse/device_layers.h"
#include "cuda/sparse/device_motion.h"
#include "cuda/sparse/sparse_layers_module.h"

namespace phaselens {
namespace {

const Activity kStageInput{Phase::host, "sparse", "stage input"};
const Activity kStageMask{Phase::host, "sparse", "stage mask"};
const Label kUploadInput = "upload input";
const Label kUploadMask = "upload mask";
const Label kDownloadMask = "download mask";
const Label kDownloadOutput = "download output";

class DeviceSparseConvolver final : public SparseConvolver {
 public:
  DeviceSparseConvolver(const SparseJob& job, TimedDevice& device, const DeviceFrames& frames)
      : job_(job),
        device_(device),
        frames_(frames),
        layers_(job_, device),
        output_(device, job.output_values(), job.read_back != SparseReadBack::count) {
    if (job.is_dense()) return;
    reducer_.emplace(job_, device);
    if (job.finds_motion()) motion_.emplace(plan_motion(job.size, job.motion_threshold), device);
    mask_ = {device, job.size.area(), !motion_ || job.read_back == SparseReadBack::everything};
  }

  void follow(const Frame& before) override { motion_->follow(before); }
  void forget_motion() override { motion_->forget(); }

  void take_input(const Frame& frame) override {
    const bool is_tensor = frame.tensor != nullptr;
    if (input_.device().handle == nullptr) input_ = {device_, job_.input_values(), is_tensor};
    if (is_tensor) {
      stage(kStageInput, std::span(frame.tensor, job_.input_values()), input_.host());
      input_.upload(kUploadInput);
      return;
    }
    if (to_tensor_.threads == 0) {
      device_.load(to_tensor_, sparse_layers_module(), "picture_to_tensor", portable::kBlockThreads,
                   kStageInput.stage);
    }
    const bool is_rgb = !frame.rgb.empty();
    if (is_rgb) upload_rgb(frame.rgb);
    const std::size_t read = is_rgb ? rgb_.host().size_bytes() : frames_.current().bytes_with_color();
    const Blocks per_pixel{divide_up(static_cast<int>(job_.size.area()), portable::kBlockThreads)};
    device_.launch(to_tensor_, per_pixel.moving(read + job_.input_values() * sizeof(float)),
                   is_rgb ? rgb_.device() : frames_.current().planes, input_.device(), job_.size.width,
                   job_.size.height, is_rgb, color_rule(frame), frame.chroma_shift_x, frame.chroma_shift_y);
  }

  void launch(const Frame& frame, MaskLevels given_mask) override {
    std::optional<DeviceBlocks> blocks;
    if (reducer_) {
      make_mask(frame, given_mask);
      blocks = reducer_->reduce(mask_.device());
    }
    layers_.run(input_.device(), blocks, output_.device());
    if (reducer_) reducer_->read_back();
    if (job_.read_back != SparseReadBack::count) output_.download(kDownloadOutput);
    if (motion_ && job_.read_back == SparseReadBack::everything) mask_.download(kDownloadMask);
  }

  SparseResult result() const override {
    SparseResult result{.output = output_.finished(), .mask = mask_.finished()};
    if (reducer_) reducer_->describe(result);
    return result;
  }

 private:
  template <class Value>
  void stage(const Activity& activity, std::span<const Value> values, std::span<Value> pinned) {
    ScopedSpan span(device_.recorder(), activity);
    span.set_bytes(values.size_bytes());
    std::ranges::copy(values, pinned.begin());
  }

  void upload_rgb(ImageView<const Rgb> picture) {
    if (rgb_.host().empty()) rgb_ = {device_, job_.size.area()};
    {
      ScopedSpan span(device_.recorder(), kStageInput);
      span.set_bytes(rgb_.host().size_bytes());
      Rgb* pinned = rgb_.host().data();
      for (int y = 0; y < picture.height; ++y) pinned = std::copy_n(picture.row(y), picture.width, pinned);
    }
    rgb_.upload(kUploadInput);
  }

  void make_mask(const Frame& frame, MaskLevels given) {
    if (motion_) {
      motion_->find(frame, frames_.current().planes, mask_.device());
    } else if (!std::exchange(has_mask_, true) || job_.mask == MaskOrigin::changing) {
      stage(kStageMask, given, mask_.host());
      mask_.upload(kUploadMask);
    }
  }

  const SparseJob job_;
  TimedDevice& device_;
  const DeviceFrames& frames_;
  DeviceLayers layers_;
  std::optional<DeviceReducer> reducer_;
  std::optional<DeviceMotion> motion_;
  Kernel<DeviceMemory, DeviceMemory, int, int, int, portable::ColorRule, int, int> to_tensor_;
  StagedBuffer<Rgb> rgb_;
  StagedBuffer<float> input_;
  StagedBuffer<float> output_;
  StagedBuffer<std::uint16_t> mask_;
  bool has_mask_ = false;
};

std::unique_ptr<SparseConvolver> make_device_sparse_convolver(const SparseJob& job, TimedDevice& device,
                                                              const DeviceFrames& frames) {
  return std::make_unique<DeviceSparseConvolver>(job, device, frames);
}

}  // namespace

void add_device_sparse_methods(MethodRegistry& methods) {
  methods.add<SparseConvolver, DeviceContext>("blocks", make_device_sparse_convolver);
}

}  // namespace phaselens
