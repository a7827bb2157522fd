#include "core/inference/signature.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "core/base/text.h"
#include "core/formats/input_file.h"
#include "core/inference/message_reader.h"

namespace phaselens {
namespace {

// Field numbers, from onnx.proto.
constexpr int kModelMetadata = 14;
constexpr int kGraphInitializer = 5;
constexpr int kGraphInput = 11;
constexpr int kGraphOutput = 12;
constexpr int kNodeInput = 1;
constexpr int kInitializerName = 8;
constexpr int kValueName = 1;
constexpr int kValueType = 2;
constexpr int kTypeTensor = 1;
constexpr int kTensorElement = 1;
constexpr int kTensorShape = 2;
constexpr int kDimensionValue = 1;

constexpr std::size_t kMostPortsNamed = 12;

void read_tensor_type(MessageReader& reader, std::uint64_t length, Port& port) {
  const auto read_dimension = [&](int /*field*/, std::uint64_t bytes) {
    port.shape.push_back(kOpen);
    reader.fields(bytes, [&](int field, std::uint64_t value) {
      if (field == kDimensionValue && value > 0 && value <= std::numeric_limits<int>::max())
        port.shape.back() = static_cast<std::int64_t>(value);
    });
  };
  reader.fields(length, [&](int field, std::uint64_t value) {
    if (field == kTensorElement) port.type = static_cast<ElementType>(value);
    if (field != kTensorShape) return;
    port.has_rank = true;
    reader.fields(value, read_dimension);
  });
}

Port read_port(MessageReader& reader, std::uint64_t length) {
  Port port;
  reader.fields(length, [&](int field, std::uint64_t value) {
    if (field == kValueName) port.name = reader.text(value);
    if (field != kValueType) return;
    reader.fields(value, [&](int kind, std::uint64_t bytes) {
      if (kind == kTypeTensor) read_tensor_type(reader, bytes, port);
    });
  });
  return port;
}

std::string read_first_input(MessageReader& reader, std::uint64_t length) {
  std::string name;
  reader.fields(length, [&](int field, std::uint64_t value) {
    if (field == kNodeInput && name.empty()) name = reader.text(value);
  });
  return name;
}

std::string_view type_name(ElementType type) {
  constexpr std::array kNames{"(no tensor)", "float32", "uint8", "int8",    "uint16",  "int16",  "int32",
                              "int64",       "string",  "bool",  "float16", "float64", "uint32", "uint64"};
  const auto number = static_cast<std::size_t>(type);
  return number < kNames.size() ? kNames[number] : "(a rare type)";
}

std::string describe_ports(const std::vector<Port>& ports) {
  std::vector<std::string> parts;
  for (const Port& port : ports) {
    if (parts.size() == kMostPortsNamed) {
      parts.push_back(fmt::format("and {} more", ports.size() - kMostPortsNamed));
      break;
    }
    parts.push_back(fmt::format("{} {}{}", shorten(port.name, 60), type_name(port.type),
                                port.has_rank ? " " + describe_dims(port.shape) : ""));
  }
  return ports.empty() ? "none" : join(parts, ", ");
}

}  // namespace

bool Port::is_whole() const {
  return (type >= ElementType::uint8 && type <= ElementType::int64) || type == ElementType::boolean;
}

bool Port::is_numeric() const {
  return is_whole() || type == ElementType::float32 || type == ElementType::float16 ||
         type == ElementType::float64;
}

Signature read_signature(const std::string& path) {
  require_readable_file(path);
  MessageReader reader(path);
  Signature signature;
  std::set<std::string> weights;
  const auto read_graph = [&](int field, std::uint64_t length) {
    if (field == kGraphInput) signature.inputs.push_back(read_port(reader, length));
    if (field == kGraphOutput) signature.outputs.push_back(read_port(reader, length));
    if (field == kGraphNode && signature.nodes++ == 0)
      signature.first_read = read_first_input(reader, length);
    if (field != kGraphInitializer) return;
    reader.fields(length, [&](int part, std::uint64_t bytes) {
      if (part == kInitializerName) weights.insert(reader.text(bytes));
    });
  };
  try {
    reader.fields(reader.size(), [&](int field, std::uint64_t length) {
      if (field == kModelGraph) reader.fields(length, read_graph);
      if (field != kModelMetadata) return;
      if (auto [key, value] = reader.entry(length); key == "names") signature.class_names = std::move(value);
    });
    signature.is_intact = !signature.outputs.empty();
  } catch (const MessageReader::Damaged&) {
    signature.is_intact = false;
  }
  // Older exporters list the weights among the inputs.
  std::erase_if(signature.inputs, [&](const Port& port) { return weights.contains(port.name); });
  return signature;
}

std::string describe_dims(const Dims& shape) {
  std::vector<std::string> parts(shape.size());
  std::ranges::transform(shape, parts.begin(),
                         [](std::int64_t length) { return length == kOpen ? "?" : std::to_string(length); });
  return '[' + join(parts, ", ") + ']';
}

std::string describe_signature(const Signature& signature) {
  if (!signature.is_intact && signature.inputs.empty()) {
    return signature.first_read.empty()
               ? "Its inputs: none found."
               : fmt::format("Its inputs: their list is lost, but its first node reads {}.",
                             shorten(signature.first_read, 60));
  }
  return fmt::format("Its inputs: {}. Its outputs: {}.", describe_ports(signature.inputs),
                     describe_ports(signature.outputs));
}

double count_elements(const Dims& shape) {
  double count = 1;
  for (const std::int64_t length : shape) count *= static_cast<double>(length);
  return count;
}

}  // namespace phaselens
