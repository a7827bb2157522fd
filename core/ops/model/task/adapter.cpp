#include "core/ops/model/task/adapter.h"

#include <fmt/core.h>

#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/inference/patch_tokens.h"
#include "core/ops/depth/task/depth_network.h"
#include "core/ops/model/task/classifier.h"
#include "core/ops/model/task/dense_map.h"
#include "core/ops/model/task/detector.h"
#include "core/ops/track/task/model_tracker.h"

namespace phaselens {
namespace {

constexpr std::array<std::string_view, 7> kNames{"classifier", "dense",    "depth", "tracker",
                                                 "detector",   "features", "timing"};

// A detector's boxes and a transformer's tokens have a map's rank, but not the picture's proportions.
bool gives_a_map(const ModelFile& model) {
  const std::optional<std::size_t> output = DenseNetwork::find_map(model);
  if (!output) return false;
  const PictureInput input = *PictureInput::only_one_of(model);
  const Dims& shape = model.signature.outputs[*output].shape;
  const std::size_t rows = shape.size() == 4 && !input.has_channels_last() ? 2 : 1;
  const std::int64_t height = shape[rows];
  const std::int64_t width = shape[rows + 1];
  if (height == kOpen || width == kOpen) return height == width;
  const Size picture = input.size_or({1, 1});
  const double stretch =
      static_cast<double>(width * picture.height) / static_cast<double>(height * picture.width);
  return std::abs(stretch - 1) < 0.3;
}

bool are_patch_tokens(const Port& port, const ModelFile& model, Size input) {
  constexpr std::int64_t kFewestChannels = 16;
  constexpr std::size_t kFewestPatches = 9;
  const std::string name = to_lower(port.name);
  if (model.notes.patch > 0 || name == "last_hidden_state" || name.ends_with("tokens")) return true;
  const std::int64_t tokens = port.shape[1];
  const std::int64_t channels = port.shape[2];
  if (channels < kFewestChannels) return false;
  if (tokens == kOpen || input.area() == 0) return tokens == kOpen;
  const bool is_shrunk_picture =
      tokens * input.width == channels * input.height && input.height % tokens == 0;
  return !is_shrunk_picture && find_patch_grid(tokens, input, 0).value_or(Size()).area() >= kFewestPatches;
}

bool gives_features(const ModelFile& model) {
  const std::optional<std::size_t> output = DenseNetwork::find_map(model);
  if (!output || model.signature.outputs[*output].is_whole()) return false;
  const PictureInput input = *PictureInput::only_one_of(model);
  const Port& port = model.signature.outputs[*output];
  if (port.shape.size() == 3) return are_patch_tokens(port, model, input.size_or(model.notes.size));
  return gives_a_map(model) &&
         (port.shape[input.has_channels_last() ? 3 : 1] > kMostClasses || port.name == "features");
}

// More boxes than fields, or any number of them.
bool is_shaped_like_yolo(const Port& port) {
  return port.shape[1] != kOpen && (port.shape[2] == kOpen || port.shape[2] > port.shape[1]);
}

}  // namespace

Adapter choose_adapter(const ModelFile& model, std::string_view name) {
  if (name == "auto" && !model.notes.adapter.empty()) name = model.notes.adapter;
  if (const auto* named = std::ranges::find(kNames, name); named != kNames.end())
    return static_cast<Adapter>(named - kNames.begin());
  if (name != "auto")
    throw Error(fmt::format("{}: \"adapter\" takes one of: auto, {}.", model.notes.path, join(kNames, ", ")));
  if (ModelTracker::fits(model)) return Adapter::tracker;
  if (DepthNetwork::fits(model)) return Adapter::depth;
  const std::optional<BoxOutputs> boxes = Detector::find_boxes(model);
  if (boxes && boxes->is_evident) return Adapter::detector;
  if (Classifier::fits(model)) return Adapter::classifier;
  if (gives_features(model)) return Adapter::features;
  if (gives_a_map(model)) return Adapter::dense;
  return boxes && is_shaped_like_yolo(model.signature.outputs[boxes->boxes]) ? Adapter::detector
                                                                             : Adapter::timing;
}

ModelFile require_map(ModelFile model) {
  const Adapter adapter = choose_adapter(model, "auto");
  const std::optional<std::size_t> output = DenseNetwork::find_map(model);
  if (adapter == Adapter::detector) model.fail("it is a detector, and its boxes are no map of the picture.");
  if (adapter != Adapter::dense && output && model.signature.outputs[*output].shape.size() == 3) {
    model.fail(
        R"(its output does not look like a map of the picture. If it is one, put {"adapter": "dense"} in the JSON file beside it.)");
  }
  return model;
}

}  // namespace phaselens
