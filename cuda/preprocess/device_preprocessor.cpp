#include "cuda/preprocess/device_preprocessor.h"

#include "core/ops/preprocess/compute/pixel_rows.h"
#include "core/ops/preprocess/compute/preprocessor.h"
#include "cuda/preprocess/preprocess_module.h"
#include "cuda/runtime/device_frames.h"
#include "cuda/runtime/per_step.h"
#include "cuda/runtime/stage_picture.h"

namespace phaselens {
namespace {

using portable::kPreprocessThreads;

const Label kStage = "preprocess";
const Label kDownloadTensor = "download tensor";
const Label kUploadRgb = "upload exact RGB";
const Activity kStageRgb{Phase::host, "input", "stage exact RGB"};

Blocks blocks_for(int width, int height) { return {divide_up(width, kPreprocessThreads), height}; }

class DevicePreprocessor final : public Preprocessor {
 public:
  DevicePreprocessor(const PreprocessJob& job, TimedDevice& device, const DeviceFrames& frames)
      : job_(job),
        device_(device),
        frames_(frames),
        tensor_bytes_(tensor_size(job.plan) * sizeof(float)),
        staged_rgb_(device),
        result_(device) {
    const auto load = [&](auto& kernel, std::string_view name) {
      device.load(kernel, preprocess_module(), name, kPreprocessThreads, kStage);
    };
    tensor_ = device.acquire(MemoryKind::device, tensor_bytes_);
    if (job.is_read_back) reserve(device, result_, tensor_bytes_);
    if (job.is_fused) {
      load(fused_, "preprocess_fused");
      return;
    }
    load(convert_, "convert_color");
    load(resize_, "resize");
    load(crop_, "crop");
    load(normalise_, "normalise");
    const PreprocessPlan& plan = job.plan;
    converted_ = device.acquire(MemoryKind::device, 3 * Size{plan.source_width, plan.source_height}.area());
    resized_ = device.acquire(MemoryKind::device, 3 * Size{plan.resized_width, plan.resized_height}.area());
    cropped_ = device.acquire(MemoryKind::device, tensor_size(plan));
  }

  void launch(const Frame& frame) override {
    const PreprocessPlan& plan = job_.plan;
    const bool is_rgb = take_rgb(frame);
    if (job_.is_fused) {
      // Cropping and shrinking skip much of the source, so only the tensor is sure to be moved.
      device_.launch(
          fused_,
          blocks_for(portable::spanned_width(plan), portable::spanned_height(plan)).moving(tensor_bytes_),
          is_rgb ? converted_.device() : frames_.current().planes, tensor_.device(), plan, color_rule(frame),
          is_rgb, frame.chroma_shift_x, frame.chroma_shift_y);
    } else {
      const std::size_t source = frames_.current().size.area();
      const std::size_t resized = Size{plan.resized_width, plan.resized_height}.area();
      const std::size_t one_crop = Size{plan.crop_width, plan.crop_height}.area();
      const Blocks per_crop = blocks_for(plan.crop_width, plan.crop_height);
      if (!is_rgb) {
        device_.launch(convert_,
                       blocks_for(plan.source_width, plan.source_height)
                           .moving(frames_.current().bytes_with_color() + 3 * source),
                       frames_.current().planes, converted_.device(), plan, color_rule(frame),
                       frame.chroma_shift_x, frame.chroma_shift_y);
      }
      device_.launch(resize_,
                     blocks_for(plan.resized_width, plan.resized_height)
                         .moving(3 * (std::min(source, resized) + resized)),
                     converted_.device(), resized_.device(), plan);
      device_.launch(crop_, per_crop.moving(3 * one_crop + tensor_size(plan)), resized_.device(),
                     cropped_.device(), plan);
      device_.launch(normalise_, per_crop.moving(tensor_size(plan) + tensor_bytes_), cropped_.device(),
                     tensor_.device(), plan);
    }
    if (job_.is_read_back)
      device_.download(result_.launching(), tensor_, tensor_bytes_, kStage, kDownloadTensor);
  }

  std::span<const float> tensor() const override {
    return {result_.finished().host<float>(), job_.is_read_back ? tensor_size(job_.plan) : 0};
  }
  const void* device_tensor() const override { return tensor_.device().handle; }

 private:
  using StepKernel = Kernel<DeviceMemory, DeviceMemory, PreprocessPlan>;

  // Puts exact colours, if it has them, in the three planes that conversion would have made.
  bool take_rgb(const Frame& frame) {
    const StagePicture* on_device = StagePicture::of(frame);
    if (on_device == nullptr && !has_exact_rgb(frame)) return false;
    device_.reserve(converted_, 3 * frame.size().area());
    on_device != nullptr ? on_device->write(converted_.device().handle, PicturePlanes::rgb)
                         : upload_rgb(frame.rgb);
    return true;
  }

  void upload_rgb(ImageView<const Rgb> picture) {
    const std::size_t area = picture.size().area();
    const Buffer& staged = reserve(device_, staged_rgb_, 3 * area);
    {
      ScopedSpan span(device_.recorder(), kStageRgb);
      span.set_bytes(3 * area);
      auto* red = staged.host<std::uint8_t>();
      for (int y = 0; y < picture.height; ++y, red += picture.width)
        split_row(picture.row(y), picture.width, {red, red + area, red + 2 * area});
    }
    device_.upload(converted_, staged, 3 * area, kStageRgb.stage, kUploadRgb);
  }

  PreprocessJob job_;
  TimedDevice& device_;
  const DeviceFrames& frames_;
  std::size_t tensor_bytes_;
  Kernel<DeviceMemory, DeviceMemory, PreprocessPlan, portable::ColorRule, int, int, int> fused_;
  Kernel<DeviceMemory, DeviceMemory, PreprocessPlan, portable::ColorRule, int, int> convert_;
  StepKernel resize_;
  StepKernel crop_;
  StepKernel normalise_;
  Buffer converted_;
  Buffer resized_;
  Buffer cropped_;
  Buffer tensor_;
  PerStep<Buffer> staged_rgb_;
  PerStep<Buffer> result_;
};

std::unique_ptr<Preprocessor> make_device_preprocessor(const PreprocessJob& job, TimedDevice& device,
                                                       const DeviceFrames& frames) {
  return std::make_unique<DevicePreprocessor>(job, device, frames);
}

}  // namespace

void add_device_preprocess_methods(MethodRegistry& methods) {
  methods.add<Preprocessor, DeviceContext>("fused", make_device_preprocessor);
  methods.add<Preprocessor, DeviceContext>("steps", make_device_preprocessor);
}

}  // namespace phaselens
