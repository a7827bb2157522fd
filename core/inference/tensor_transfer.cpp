#include "core/inference/tensor_transfer.h"

#include <fmt/core.h>

#include <utility>

namespace phaselens {
namespace {

const Label kStage = "model";
const Activity kStageInput{Phase::host, "model", "stage input"};

using SharedBuffer = std::shared_ptr<QueueBuffer>;

std::shared_ptr<const void> own_both(std::shared_ptr<const void> one, std::shared_ptr<const void> other) {
  return std::make_shared<std::array<std::shared_ptr<const void>, 2>>(
      std::array{std::move(one), std::move(other)});
}

std::size_t count_of(const Tensor& tensor) { return static_cast<std::size_t>(count_elements(tensor.shape)); }

void take_values(Tensor& tensor, const SharedBuffer& pinned) {
  const ElementType type = tensor.on_device->type;
  const Tensor on_host =
      type == ElementType::float32
          ? Tensor{{}, {static_cast<const float*>(pinned->address()), count_of(tensor)}, pinned}
          : make_tensor({}, elements_to_floats(pinned->address(), type, count_of(tensor)));
  tensor.values = on_host.values;
  tensor.owner = own_both(tensor.owner, on_host.owner);
}

}  // namespace

Tensor upload_tensor(CudaQueue& queue, Recorder& recorder, const Tensor& tensor, const Port& port) {
  const std::size_t bytes = count_of(tensor) * element_bytes(port.type);
  const SharedBuffer pinned = queue.acquire_pinned(bytes);
  const SharedBuffer device = queue.acquire_device(bytes);
  {
    const ScopedSpan span(recorder, kStageInput);
    floats_to_elements(tensor.values.first(count_of(tensor)), port.type, pinned->address());
  }
  queue.upload(*device, *pinned, bytes, kStage, Label(fmt::format("upload {}", port.name)));
  return {tensor.shape, {}, own_both(pinned, device), DeviceElements{device->address(), port.type}};
}

void download_and_wait(CudaQueue& queue, std::span<const Download> downloads) {
  std::vector<std::pair<Tensor*, SharedBuffer>> started;
  for (const auto& [tensor, name] : downloads) {
    if (!tensor->is_only_on_device()) continue;
    const std::size_t bytes = count_of(*tensor) * element_bytes(tensor->on_device->type);
    const SharedBuffer& pinned = started.emplace_back(tensor, queue.acquire_pinned(bytes)).second;
    queue.download(*pinned, tensor->on_device->data, bytes, kStage, Label(fmt::format("download {}", name)));
  }
  queue.wait();
  for (const auto& [tensor, pinned] : started) take_values(*tensor, pinned);
}

}  // namespace phaselens
