#include "core/ops/preprocess/task/picture_input.h"

#include <fmt/core.h>

#include <algorithm>

namespace phaselens {
namespace {

constexpr std::size_t kMostPixels = std::size_t{1} << 26;

}  // namespace

std::optional<PictureInput> PictureInput::of(const Port& port) {
  const Dims& shape = port.shape;
  if (shape.size() == 4) {
    if (shape[1] != 3 && shape[3] == 3) return PictureInput(port, 3, 0);
    if (shape[1] == 3 || shape[1] == kOpen) return PictureInput(port, 1, 0);
  } else if (shape.size() == 5) {
    if (shape[4] == 3) return PictureInput(port, 4, 1);
    if (shape[1] == 3) return PictureInput(port, 1, 2);
    if (shape[2] == 3) return PictureInput(port, 2, 1);
  }
  return std::nullopt;
}

std::optional<PictureInput> PictureInput::only_one_of(const ModelFile& model) {
  return model.signature.inputs.size() == 1 ? of(model.signature.inputs.front()) : std::nullopt;
}

int PictureInput::length_or(std::size_t axis, int wanted) const {
  return port_.shape[axis] == kOpen ? wanted : static_cast<int>(port_.shape[axis]);
}

int PictureInput::frames_or(int wanted) const { return is_clip() ? length_or(time_axis_, wanted) : 1; }

Size PictureInput::size_or(Size wanted) const {
  return {length_or(height_axis() + 1, wanted.width), length_or(height_axis(), wanted.height)};
}

Dims PictureInput::shape(Size size, int frames) const {
  Dims dims(port_.shape.size());
  dims[time_axis_] = frames;
  dims[0] = batch();
  dims[channel_axis_] = 3;
  dims[height_axis()] = size.height;
  dims[height_axis() + 1] = size.width;
  return dims;
}

PreprocessPlan PictureInput::stretch(Size picture, Size size, const ModelFile& model,
                                     Normalisation usual) const {
  if (size.area() > kMostPixels)
    model.fail(fmt::format("{}x{} is over 64 million pixels. Use a smaller size.", size.width, size.height));
  model.require_room(shape(size, frames_or(1)));
  // Notes that give only one of the two mean to leave the other out.
  if (port_.is_whole() || model.notes.mean || model.notes.deviation) usual = {};
  const std::array<float, 3> mean = model.notes.mean.value_or(usual.mean);
  const std::array<float, 3> deviation = model.notes.deviation.value_or(usual.deviation);
  PreprocessPlan plan{};
  plan.source_width = picture.width;
  plan.source_height = picture.height;
  plan.crop_width = plan.resized_width = size.width;
  plan.crop_height = plan.resized_height = size.height;
  plan.crops = 1;
  plan.channels_last = has_channels_last();
  plan.gain = {1 / deviation[0], 1 / deviation[1], 1 / deviation[2]};
  plan.bias = {-mean[0] / deviation[0], -mean[1] / deviation[1], -mean[2] / deviation[2]};
  return plan;
}

void PictureInput::place(std::span<const float> picture, std::size_t frame, std::span<float> clip) const {
  const std::size_t parts = channel_axis_ < time_axis_ ? 3 : 1;
  const std::size_t length = picture.size() / parts;
  for (std::size_t part = 0; part < parts; ++part)
    std::copy_n(&picture[part * length], length, &clip[part * (clip.size() / parts) + frame * length]);
}

Tensor PictureInput::tensor(std::span<const float> values, Size size, int frames) {
  if (batch() == 1) return {shape(size, frames), values};
  batch_.clear();
  for (int copy = 0; copy < batch(); ++copy) batch_.insert(batch_.end(), values.begin(), values.end());
  return {shape(size, frames), batch_};
}

void PictureFeed::begin(Backend& backend, bool stays_on_device) {
  if (preprocessor_ && stays_on_device == stays_on_device_) return;
  begin([&backend, stays_on_device](const PreprocessPlan& plan) {
    return backend.make<Preprocessor>({.plan = plan, .is_read_back = !stays_on_device});
  });
  stays_on_device_ = stays_on_device;
}

void PictureFeed::begin(Maker maker) {
  maker_ = std::move(maker);
  stays_on_device_ = false;
  preprocessor_.reset();
}

void PictureFeed::launch(const Frame& frame) {
  if (!preprocessor_ || frame.size() != Size{plan_.source_width, plan_.source_height}) {
    preprocessor_.reset();
    preprocessor_ = maker_(plan_ = planner_(frame.size()));
  }
  preprocessor_->launch(frame);
}

Tensor PictureFeed::tensor_for(PictureInput& input, int crop) const {
  const std::size_t length = 3 * size().area();
  if (!stays_on_device_) return input.tensor(crops().subspan(crop * length, length), size());
  const auto* first = static_cast<const float*>(preprocessor_->device_tensor());
  return {.shape = input.shape(size()), .on_device = DeviceElements{first + crop * length}};
}

}  // namespace phaselens
