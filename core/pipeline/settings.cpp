#include "core/pipeline/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/clicked_point.h"
#include "core/base/error.h"
#include "core/base/strokes.h"
#include "core/base/text.h"

namespace phaselens {
namespace {

std::optional<std::array<double, 3>> parse_channels(std::string_view text) {
  std::array<double, 3> values{};
  const auto commas = std::ranges::count(text, ',');
  if (commas != 0 && commas != 2) return std::nullopt;
  for (double& value : values) {
    const std::size_t comma = text.find(',');
    const std::optional<double> number = parse_number(trim(text.substr(0, comma)));
    if (!number) return std::nullopt;
    value = *number;
    if (comma != std::string_view::npos) text.remove_prefix(comma + 1);
  }
  return values;
}

}  // namespace

std::string Parameter::validate(std::string_view text) const {
  if (type == ParameterType::file) return {};
  if (type == ParameterType::strokes)
    return parse_strokes(text) ? "" : "strokes are x,y,radius, with semicolons between";
  if (type == ParameterType::point)
    return text.empty() || parse_clicked_point(text) ? "" : "a point is x,y or x,y,frame, each from 0 up";
  if (type == ParameterType::flag)
    return text == "on" || text == "off" ? "" : fmt::format("'{}' is not on or off", text);
  if (type == ParameterType::choice) {
    if (std::ranges::find(choices, text) != choices.end()) return {};
    return fmt::format("'{}' is not one of: {}", text, join(choices, ", "));
  }
  const auto is_in_range = [&](double value) { return value >= minimum && value <= maximum; };
  if (type == ParameterType::per_channel) {
    if (const auto values = parse_channels(text); values && std::ranges::all_of(*values, is_in_range))
      return {};
    return fmt::format("'{}' is not one number, or three with commas between, from {} to {}", text, minimum,
                       maximum);
  }
  const bool whole = type == ParameterType::integer;
  const std::optional<double> value = parse_number(text);
  if (value && is_in_range(*value) && (!whole || *value == std::floor(*value))) return {};
  return fmt::format("'{}' is not a {} from {} to {}", text, whole ? "whole number" : "number", minimum,
                     maximum);
}

Settings::Settings(const StageSpec& spec) : spec_(&spec) {
  for (const Parameter& parameter : spec.parameters) values_.push_back(parameter.default_value);
}

Settings::Settings(const StageSpec& spec, std::string_view preset) : Settings(spec) {
  const auto found = std::ranges::find(spec.presets, preset, &Preset::name);
  if (found == spec.presets.end())
    throw Error(fmt::format("{} has no preset named '{}'.", spec.title, preset));
  for (const auto& [name, value] : found->values) set(name, value);
}

Settings& Settings::set(std::string_view name, std::string_view text) {
  const std::size_t index = index_of(name);
  const std::string problem = spec_->parameters[index].validate(text);
  if (!problem.empty()) throw Error(fmt::format("{}: {}.", name, problem));
  values_[index] = text;
  return *this;
}

double Settings::real(std::string_view name) const { return parse_number(text(name)).value(); }

std::array<float, 3> Settings::per_channel(std::string_view name) const {
  const auto [r, g, b] = parse_channels(text(name)).value();
  return {static_cast<float>(r), static_cast<float>(g), static_cast<float>(b)};
}

bool Settings::applies(const Parameter& parameter) const {
  const auto& [other, values] = parameter.applies_when;
  return other.empty() || std::ranges::find(values, text(other)) != values.end();
}

bool Settings::measures_same_as(const Settings& other) const {
  return spec_ == other.spec_ && std::ranges::all_of(spec_->parameters, [&](const Parameter& parameter) {
           return parameter.is_view || text(parameter.name) == other.text(parameter.name);
         });
}

std::vector<std::string> Settings::files() const {
  std::vector<std::string> paths;
  for (const Parameter& parameter : spec_->parameters) {
    const std::string& value = text(parameter.name);
    if (parameter.type == ParameterType::file && !value.empty() &&
        !std::ranges::count(parameter.choices, value))
      paths.push_back(value);
  }
  return paths;
}

std::size_t Settings::index_of(std::string_view name) const {
  const auto found = std::ranges::find(spec_->parameters, name, &Parameter::name);
  if (found == spec_->parameters.end()) {
    throw Error(fmt::format("{} has no setting named '{}'.", spec_->title, name));
  }
  return static_cast<std::size_t>(found - spec_->parameters.begin());
}

int Settings::choice_index(std::string_view name, std::string_view value) const {
  const std::vector<std::string>& choices = spec_->parameters[index_of(name)].choices;
  const auto found = std::ranges::find(choices, value);
  if (found == choices.end()) throw Error(fmt::format("{} has no choice named '{}'.", name, value));
  return static_cast<int>(found - choices.begin());
}

}  // namespace phaselens
