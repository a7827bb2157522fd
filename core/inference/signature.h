#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace phaselens {

using Dims = std::vector<std::int64_t>;

// The length of an axis that the graph leaves open.
inline constexpr std::int64_t kOpen = -1;

// Numbered as in ONNX. Others may occur.
enum class ElementType : std::uint8_t {
  no_tensor = 0,
  float32 = 1,
  uint8 = 2,
  int8 = 3,
  uint16 = 4,
  int16 = 5,
  int32 = 6,
  int64 = 7,
  boolean = 9,
  float16 = 10,
  float64 = 11,
};

// An input or an output of a graph.
struct Port {
  std::string name;
  ElementType type = ElementType::no_tensor;
  Dims shape = {};
  bool has_rank = false;

  bool is_whole() const;
  // Whether its values can pass through floats.
  bool is_numeric() const;
};

struct Signature {
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  // Otherwise these are what could be read before the damage.
  bool is_intact = true;
  int nodes = 0;
  // A file lists its nodes first and its inputs last, so this may be all that a cut-off one tells.
  std::string first_read;
  // What its metadata has under "names".
  std::string class_names;
};

// Reads the file itself, so it is quick, and also works on a model that ONNX Runtime refuses.
// Throws Error if the file cannot be opened.
Signature read_signature(const std::string& path);

// "[1, 3, ?, ?]".
std::string describe_dims(const Dims& shape);
// "Its inputs: image float32 [1, 3, ?, ?]. Its outputs: ...".
std::string describe_signature(const Signature& signature);

// In floating point, so that it cannot overflow.
double count_elements(const Dims& shape);

}  // namespace phaselens
