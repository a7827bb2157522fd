#include "core/inference/tensor.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace phaselens {
namespace {

#ifdef __aarch64__
using Half = __fp16;
#else
using Half = _Float16;
#endif

// Calls visit with a value of the type's C++ counterpart.
template <class Visit>
void with_type(ElementType type, const Visit& visit) {
  switch (type) {
    case ElementType::float32: visit(float{}); break;
    case ElementType::boolean: visit(bool{}); break;
    case ElementType::uint8: visit(std::uint8_t{}); break;
    case ElementType::int8: visit(std::int8_t{}); break;
    case ElementType::uint16: visit(std::uint16_t{}); break;
    case ElementType::int16: visit(std::int16_t{}); break;
    case ElementType::int32: visit(std::int32_t{}); break;
    case ElementType::int64: visit(std::int64_t{}); break;
    case ElementType::float16: visit(Half{}); break;
    case ElementType::float64: visit(double{}); break;
    default: break;
  }
}

template <class Element>
Element to_element(float value) {
  if constexpr (std::is_integral_v<Element>) {
    using Limits = std::numeric_limits<Element>;
    return static_cast<Element>(std::clamp<long long>(std::llround(value), Limits::min(), Limits::max()));
  } else {
    return static_cast<Element>(value);
  }
}

}  // namespace

Tensor make_tensor(Dims shape, std::vector<float> values) {
  const auto owner = std::make_shared<std::vector<float>>(std::move(values));
  return {std::move(shape), *owner, owner};
}

std::size_t element_bytes(ElementType type) {
  std::size_t bytes = 0;
  with_type(type, [&]<class Element>(Element) { bytes = sizeof(Element); });
  return bytes;
}

void floats_to_elements(std::span<const float> values, ElementType type, void* elements) {
  with_type(type, [&]<class Element>(Element) {
    std::ranges::transform(values, static_cast<Element*>(elements),
                           [](float value) { return to_element<Element>(value); });
  });
}

std::vector<float> elements_to_floats(const void* elements, ElementType type, std::size_t count) {
  std::vector<float> values;
  with_type(type, [&]<class Element>(Element) {
    const auto* first = static_cast<const Element*>(elements);
    values.resize(count);
    std::transform(first, first + count, values.begin(),
                   [](Element element) { return static_cast<float>(element); });
  });
  return values;
}

}  // namespace phaselens
