#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace phaselens {

bool contains(std::string_view text, std::string_view part);
bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);

enum class CallKind : std::uint8_t { other, launch, copy, wait, allocate, load };

// What the name of a range, operator, function or kernel in the user's program tells about it.
struct NameTraits {
  explicit NameTraits(std::string_view name);

  CallKind call = CallKind::other;  // if it is a call to a device's runtime
  bool is_step = false;
  bool is_data_loader = false;
  bool suggests_input = false;      // "decode" and the like, which a network's layers may be called too
  bool suggests_preparing = false;  // "resize" and the like, which operators are called too
  bool is_layer = false;            // a convolution, a product of matrices or a jitted function: no input
  bool compiles = false;
  bool misses_cache = false;  // JAX's slow way into a function, which may compile it
  bool imports = false;
  bool sleeps = false;
  bool waits_for_device = false;  // without a call to its runtime
  bool is_collective = false;
  bool is_users_line = false;
};

bool is_data_loader(std::string_view name);
// What a profiler does after this is its own work, and not the program's.
bool stops_profiler(std::string_view name);

}  // namespace phaselens
