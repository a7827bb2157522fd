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
  std::map<std::string, Dims> shapes;
  std::vector<std::string> warnings;
};

// A name on each line. Throws Error.
std::vector<std::string> read_label_file(const std::string& path);

// Of net.onnx, from net.json or net.onnx.json. Throws Error, naming the file and the key.
ModelNotes read_model_notes(const std::string& model_path);

}  // namespace phaselens
