#pragma once

#include <memory>
#include <optional>
#include <span>

#include "core/inference/signature.h"

namespace phaselens {

// CUDA memory. It is valid for the work that is queued after whatever fills it.
struct DeviceElements {
  const void* data = nullptr;
  ElementType type = ElementType::float32;
};

// Its elements are on the host, on the device, or in both places. An output that nobody wants has neither.
struct Tensor {
  Dims shape;
  // On the host they pass as floats, whatever type the graph has for them.
  std::span<const float> values = {};
  std::shared_ptr<const void> owner = {};
  std::optional<DeviceElements> on_device = {};

  bool is_only_on_device() const { return on_device && values.empty(); }
};

// One that owns its values.
Tensor make_tensor(Dims shape, std::vector<float> values);

// 0 for a type whose values cannot pass through floats.
std::size_t element_bytes(ElementType type);
// Whole numbers are rounded, and held to their type's range.
void floats_to_elements(std::span<const float> values, ElementType type, void* elements);
std::vector<float> elements_to_floats(const void* elements, ElementType type, std::size_t count);

}  // namespace phaselens
