#include "core/ops/model/task/adapter.h"

#include <fmt/core.h>

#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ops/depth/task/depth_network.h"
#include "core/ops/model/task/classifier.h"
#include "core/ops/model/task/dense_map.h"
#include "core/ops/track/task/model_tracker.h"

namespace phaselens {
namespace {

constexpr std::array<std::string_view, 5> kNames{"classifier", "dense", "depth", "tracker", "timing"};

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

}  // namespace

Adapter choose_adapter(const ModelFile& model, std::string_view name) {
  if (name == "auto" && !model.notes.adapter.empty()) name = model.notes.adapter;
  if (const auto* named = std::ranges::find(kNames, name); named != kNames.end())
    return static_cast<Adapter>(named - kNames.begin());
  if (name != "auto")
    throw Error(fmt::format("{}: \"adapter\" takes one of: auto, {}.", model.notes.path, join(kNames, ", ")));
  if (ModelTracker::fits(model)) return Adapter::tracker;
  if (DepthNetwork::fits(model)) return Adapter::depth;
  if (Classifier::fits(model)) return Adapter::classifier;
  return gives_a_map(model) ? Adapter::dense : Adapter::timing;
}

}  // namespace phaselens
