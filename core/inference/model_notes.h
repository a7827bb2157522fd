#pragma once

#include <array>
#include <map>
#include <optional>

#include "core/base/image.h"
#include "core/inference/signature.h"

namespace phaselens {

// What the JSON file beside a model says. Zero and empty stand for the adapter's own choice.
struct ModelNotes {
  // Empty if there is no such file.
  std::string path;
  std::string adapter;
  // The graph's name for each of an adapter's roles.
  std::map<std::string, std::string> names;
  Size size;
  int resize = 0;
  int multiple = 0;
  // For levels from 0 to 255.
  std::optional<std::array<float, 3>> mean;
  std::optional<std::array<float, 3>> deviation;
  std::vector<std::string> labels;
  std::string labels_path;
  int frames = 0;
  int interval = 0;
  int points = 0;
  std::optional<int> point_axis;
  std::string encoder;
  // A detector's least score, the overlap from which it suppresses a box, and whether each class has a
  // sigmoid.
  double score = 0;
  double overlap = 0;
  std::optional<bool> has_sigmoid;
  int patch = 0;
  std::map<std::string, Dims> shapes;
  std::vector<std::string> warnings;
};

// A name on each line. Throws Error.
std::vector<std::string> read_label_file(const std::string& path);

// From "{0: 'person', 1: 'bicycle'}", which Ultralytics keeps in a model's metadata.
std::vector<std::string> parse_class_names(std::string_view dictionary);

// Of net.onnx, from net.json or net.onnx.json. Throws Error, naming the file and the key.
ModelNotes read_model_notes(const std::string& model_path);

}  // namespace phaselens
