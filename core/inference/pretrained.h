#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/base/error.h"

namespace phaselens {

// One version of a file in a Hugging Face repository.
struct PublishedFile {
  std::string repository;
  std::string revision;
  std::string name;
  std::size_t bytes = 0;
  std::string sha256;
};

// A network whose graph is part of the program, and whose weights are fetched from its publisher.
struct Pretrained {
  std::string name;
  std::string title;
  // What it gives: "features" or "classes".
  std::string kind;
  std::string description;
  std::string licence;
  // ONNX, with tensors that point into the weights' file.
  std::string_view graph;
  // The JSON file that goes beside the graph, less its labels.
  std::string notes;
  PublishedFile weights;
  // A config.json whose id2label names its classes.
  std::optional<PublishedFile> class_names = {};

  std::size_t download_bytes() const { return weights.bytes + (class_names ? class_names->bytes : 0); }
  // "88.2 MB".
  std::string download_size() const;
  // In the user's cache. Throws Error if there is none.
  std::filesystem::path folder() const;
  std::filesystem::path graph_path() const { return folder() / (name + ".onnx"); }
  // Goes by the weights' size. Only fetching checks their SHA-256.
  bool is_fetched() const;
};

class MissingPretrained : public Error {
 public:
  explicit MissingPretrained(const Pretrained& network);

  // For a failure of which only the text is left. Null if it is of another kind.
  static const Pretrained* named_in(std::string_view message);
};

std::span<const Pretrained> pretrained_networks();
// Null if there is none of that name.
const Pretrained* find_pretrained(std::string_view name);

bool has_pretrained(std::string_view name);
// The cached .onnx file. Throws MissingPretrained if it has not been fetched.
std::string pretrained_path(std::string_view name);

// The same for a pretrained network's name, unless a file has that name. Any other path stays as it is.
std::string network_path(const std::string& name_or_path);

}  // namespace phaselens
