#include "core/inference/model_notes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/input_file.h"

namespace phaselens {
namespace {

using Json = nlohmann::json;
using Triple = std::array<float, 3>;

constexpr int kLongestSide = 8192;
constexpr int kLargestCount = 1'000'000;

// What a value should have been.
struct Expected {
  std::string form;
};

double number(const Json& value) {
  if (value.is_number()) return value.get<double>();
  const std::optional<double> spelled =
      value.is_string() ? parse_number(value.get<std::string>()) : std::nullopt;
  if (!spelled) throw Expected{"a number"};
  return *spelled;
}

int whole(const Json& value, int least, int most) {
  const double given = number(value);
  if (given < least || given > most || given != std::floor(given))
    throw Expected{fmt::format("a whole number from {} to {}", least, most)};
  return static_cast<int>(given);
}

double share(const Json& value) {
  const double given = number(value);
  if (given <= 0 || given > 1) throw Expected{"a number above 0, and at most 1"};
  return given;
}

std::string text(const Json& value) {
  if (!value.is_string()) throw Expected{"text"};
  return value.get<std::string>();
}

auto members(const Json& value) {
  if (!value.is_object()) throw Expected{"an object"};
  return value.items();
}

Size size(const Json& value) {
  if (value.is_array() && value.size() != 2) throw Expected{"one side, or [height, width]"};
  return {whole(value.back(), 1, kLongestSide), whole(value.front(), 1, kLongestSide)};
}

Triple per_channel(const Json& value, double least) {
  if (value.size() != 1 && value.size() != 3) throw Expected{"one number, or three"};
  Triple triple{};
  for (int channel = 0; channel < 3; ++channel) {
    const double level = number(value.size() == 3 && value.is_array() ? value[channel] : value.front());
    if (level < least || level > 1e6) throw Expected{fmt::format("numbers from {} to 1000000", least)};
    triple[channel] = static_cast<float>(level);
  }
  return triple;
}

std::string beside(const std::string& path, const std::string& name) {
  return (std::filesystem::path(path).parent_path() / name).string();
}

void read_labels(const Json& value, ModelNotes& notes) {
  notes.labels.clear();
  if (value.is_string()) {
    notes.labels_path = beside(notes.path, text(value));
    notes.labels = read_label_file(notes.labels_path);
    return;
  }
  if (!value.is_structured()) throw Expected{"a list of names, or a text file with one on each line"};
  for (const auto& [key, label] : value.items()) {
    const auto index = static_cast<std::size_t>(whole(key, 0, kLargestCount));
    notes.labels.resize(std::max(notes.labels.size(), index + 1));
    notes.labels[index] = label.is_number() ? label.dump() : text(label);
  }
}

void read_shapes(const Json& value, ModelNotes& notes) {
  for (const auto& [name, shape] : members(value)) {
    Dims& dims = notes.shapes[name];
    for (const Json& length : shape) dims.push_back(whole(length, 1, 1'000'000'000));
  }
}

bool names_sigmoid(const Json& value) {
  const std::string name = to_lower(trim(text(value)));
  if (name != "sigmoid" && name != "softmax") throw Expected{"softmax or sigmoid"};
  return name == "sigmoid";
}

void read_key(const std::string& key, const Json& value, ModelNotes& notes) {
  if (key == "adapter") {
    notes.adapter = to_lower(trim(text(value)));
  } else if (key == "names") {
    for (const auto& [role, name] : members(value)) notes.names[role] = text(name);
  } else if (key == "size") {
    notes.size = size(value);
  } else if (key == "resize") {
    notes.resize = whole(value, 1, kLongestSide);
  } else if (key == "multiple") {
    notes.multiple = whole(value, 1, 1024);
  } else if (key == "mean") {
    notes.mean = per_channel(value, -1e6);
  } else if (key == "std") {
    notes.deviation = per_channel(value, 1e-6);
  } else if (key == "labels" || key == "id2label") {
    read_labels(value, notes);
  } else if (key == "frames") {
    notes.frames = whole(value, 2, 10'000);
  } else if (key == "interval") {
    notes.interval = whole(value, 1, 1000);
  } else if (key == "points") {
    notes.points = whole(value, 1, kLargestCount);
  } else if (key == "point_axis") {
    notes.point_axis = whole(value, 0, 16);
  } else if (key == "encoder") {
    notes.encoder = beside(notes.path, text(value));
  } else if (key == "score" || key == "overlap") {
    (key == "score" ? notes.score : notes.overlap) = share(value);
  } else if (key == "activation") {
    notes.has_sigmoid = names_sigmoid(value);
  } else if (key == "patch") {
    notes.patch = whole(value, 1, 1024);
  } else if (key == "shapes") {
    read_shapes(value, notes);
  } else {
    notes.warnings.push_back(
        fmt::format("{}: \"{}\" is not a key that is used.", notes.path, shorten(key, 40)));
  }
}

// Most training code states both for levels from 0 to 1.
void scale_to_levels(ModelNotes& notes) {
  const auto is_fraction = [](float value) { return value < 1; };
  if (!notes.deviation || !std::ranges::all_of(*notes.deviation, is_fraction)) return;
  for (float& deviation : *notes.deviation) deviation *= 255;
  for (int channel = 0; notes.mean && channel < 3; ++channel) (*notes.mean)[channel] *= 255;
}

}  // namespace

std::vector<std::string> read_label_file(const std::string& path) {
  std::string text = read_text_file(path);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::istringstream lines(text);
  std::vector<std::string> labels;
  for (std::string line; std::getline(lines, line);) labels.emplace_back(trim(line));
  while (!labels.empty() && labels.back().empty()) labels.pop_back();
  return labels;
}

std::vector<std::string> parse_class_names(std::string_view dictionary) {
  std::vector<std::string> names;
  for (std::size_t at = 0;;) {
    const std::string key = fmt::format("{}: ", names.size());
    at = dictionary.find(key, at);
    if (at == std::string_view::npos || at + key.size() == dictionary.size()) return names;
    at += key.size();
    const std::size_t end = dictionary.find(dictionary[at], at + 1);
    if (end == std::string_view::npos) return names;
    names.emplace_back(dictionary.substr(at + 1, end - at - 1));
    at = end;
  }
}

ModelNotes read_model_notes(const std::string& model_path) {
  ModelNotes notes;
  const std::string usual = std::filesystem::path(model_path).replace_extension(".json").string();
  for (const std::string& path : {usual, model_path + ".json"}) {
    if (std::error_code ignored; std::filesystem::exists(path, ignored)) notes.path = path;
  }
  if (notes.path.empty()) return notes;
  Json json;
  try {
    json = Json::parse(read_text_file(notes.path), nullptr, true, true);
  } catch (const Json::exception& failure) {
    const std::string_view cause = failure.what();
    throw Error(fmt::format("{}: it is not JSON ({}). Mend it, or move it away from the model.", notes.path,
                            shorten(cause.substr(cause.find("] ") + 2), 160)));
  }
  if (!json.is_object()) throw Error(notes.path + ": it must be one object, such as {\"labels\": [...]}.");
  // --summary net.json is an easy name to pick.
  if (json.contains("format") && json.contains("phases_ms")) return {};
  for (const auto& [key, value] : json.items()) {
    try {
      if (!value.is_null()) read_key(to_lower(trim(key)), value, notes);
    } catch (const Expected& expected) {
      throw Error(fmt::format("{}: \"{}\" takes {}.", notes.path, key, expected.form));
    }
  }
  scale_to_levels(notes);
  return notes;
}

}  // namespace phaselens
