#pragma once

#include "core/inference/model_file.h"

namespace phaselens {

// What a network is taken for, which decides how it is fed and how its results are read.
enum class Adapter : std::uint8_t { classifier, dense, depth, tracker, detector, features, timing };

// The one of that name; for "auto", the one that the notes name, or else the one that the signature suits.
// Throws Error for an unknown name.
Adapter choose_adapter(const ModelFile& model, std::string_view name);

// For a stage that reads a network's output as a map of the picture. Fails if it is boxes, tokens or
// something unknown that only has a map's rank.
ModelFile require_map(ModelFile model);

}  // namespace phaselens
