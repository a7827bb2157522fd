#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace phaselens {

enum class ParameterType : std::uint8_t {
  integer,
  real,
  choice,
  per_channel,
  flag,     // "on" or "off"
  file,     // an input's path, or one of `choices`, or empty
  strokes,  // painted in the window; see core/base/strokes.h
  point,    // clicked in the window: "x,y" or "x,y,frame", or empty
};

// Holds while another parameter has one of these values.
struct Condition {
  std::string parameter;
  std::vector<std::string> values;
};

// One setting, declared once. Its flag, its control in the window and its validation all come from this.
struct Parameter {
  std::string name;
  std::string label;
  ParameterType type = ParameterType::integer;
  std::string default_value;
  std::string help;
  double minimum = 0;
  double maximum = 0;
  std::string unit = {};
  std::string zero_means = {};  // shown in place of 0, where that is special
  // For a number or a file, these are only offered.
  std::vector<std::string> choices = {};
  // The window hides it otherwise.
  Condition applies_when = {};
  // The window adds a slider over this part of the range, on a logarithmic scale unless it starts at 0.
  std::array<double, 2> slider = {};
  // It changes how results are drawn, and nothing that is measured.
  bool is_view = false;

  // Why the text is no value for this parameter; empty when it is one.
  std::string validate(std::string_view text) const;
};

// A name for several values at once; the rest are the defaults.
struct Preset {
  std::string name;
  std::vector<std::pair<std::string, std::string>> values;
};

struct StageSpec {
  std::string id;
  std::string title;
  std::vector<Parameter> parameters;
  std::vector<Preset> presets = {};
};

// Valid values for one stage's parameters, starting from the defaults. The spec must outlive it.
class Settings {
 public:
  explicit Settings(const StageSpec& spec);
  Settings(const StageSpec& spec, std::string_view preset);

  const StageSpec& spec() const { return *spec_; }

  // Throws Error for a value that the parameter does not allow.
  Settings& set(std::string_view name, std::string_view text);

  const std::string& text(std::string_view name) const { return values_[index_of(name)]; }
  double real(std::string_view name) const;
  int integer(std::string_view name) const { return static_cast<int>(real(name)); }
  bool is_on(std::string_view name) const { return text(name) == "on"; }
  // Throws Error for a value that is not among the parameter's choices, so a typo cannot pass unseen.
  bool is(std::string_view name, std::string_view value) const {
    return choice_index(name, value) == choice_index(name, text(name));
  }
  // The enum lists the choices in their order.
  template <class Enum>
  Enum choice(std::string_view name) const {
    return static_cast<Enum>(choice_index(name, text(name)));
  }
  // Written as one number for all three channels, or as three with commas between.
  std::array<float, 3> per_channel(std::string_view name) const;

  bool applies(const Parameter& parameter) const;
  // Whether they differ only in how results are drawn.
  bool measures_same_as(const Settings& other) const;
  // The paths among the values.
  std::vector<std::string> files() const;

  bool operator==(const Settings&) const = default;

 private:
  std::size_t index_of(std::string_view name) const;
  int choice_index(std::string_view name, std::string_view value) const;

  const StageSpec* spec_;
  std::vector<std::string> values_;
};

}  // namespace phaselens
