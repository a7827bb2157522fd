#pragma once

#include <initializer_list>

#include "core/inference/model_notes.h"

namespace phaselens {

class SessionCache;

// The names that a role usually goes by. The first is also its key among the notes' names.
using PortNames = std::initializer_list<std::string_view>;

// An .onnx file and the notes beside it, before any weights are loaded.
struct ModelFile {
  // Takes a pretrained network's name too. Throws Error if it is no whole model, or this build cannot run
  // one. A graph that does not state its outputs' ranks is loaded to learn them, through the cache if there
  // is one.
  explicit ModelFile(const std::string& model_path, SessionCache* sessions = nullptr);

  // Throws Error with the path, the cause, and the inputs and outputs found.
  [[noreturn]] void fail(std::string_view cause) const;

  // Indexes into the signature. Case is ignored. Throws Error if the notes give a name that is not there.
  std::optional<std::size_t> find_input(PortNames role) const;
  std::optional<std::size_t> find_output(PortNames role) const;

  // Fails unless a tensor of this shape fits in memory.
  void require_room(const Dims& shape) const;

  // Without its folder.
  std::string name() const;
  std::vector<std::string> files() const;
  // From the notes, or else "class 7".
  std::string label(std::size_t index) const;

  std::string path;
  Signature signature;
  ModelNotes notes;
};

// Whether a path given in place of a data file names a network.
bool is_model_path(const std::string& path);

}  // namespace phaselens
