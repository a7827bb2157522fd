#include "core/ops/track/task/model_tracker.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace phaselens {
namespace {

const PortNames kTracks{"tracks"};
const PortNames kOcclusion{"occlusion", "occlusions", "occlusion_logits"};
const PortNames kExpectedDistance{"expected_dist", "expected_distance"};

constexpr Size kUsualSize{256, 256};
constexpr int kUsualPoints = 64;

template <class Fits>
std::optional<std::size_t> find_by_shape(const std::vector<Port>& ports, const Fits& fits) {
  const auto port = std::ranges::find_if(ports, fits);
  return port != ports.end() ? std::optional<std::size_t>(port - ports.begin()) : std::nullopt;
}

std::optional<std::size_t> find_tracks(const ModelFile& model) {
  if (const auto named = model.find_output(kTracks)) return named;
  return find_by_shape(model.signature.outputs,
                       [](const Port& port) { return port.shape.size() == 4 && port.shape[3] == 2; });
}

// Without names, logits follow the tracks in the order in which TAPIR returns them.
std::optional<std::size_t> find_logits(const ModelFile& model, PortNames role, std::size_t place) {
  if (const auto named = model.find_output(role)) return named;
  const std::vector<Port>& outputs = model.signature.outputs;
  const bool is_there =
      !model.find_output(kTracks) && place < outputs.size() && outputs[place].shape.size() == 3;
  return is_there ? std::optional(place) : std::nullopt;
}

float chance_against(float logit) { return 1 / (1 + std::exp(logit)); }

}  // namespace

std::optional<std::size_t> find_video_input(const ModelFile& model) {
  const std::vector<Port>& inputs = model.signature.inputs;
  const auto takes_pictures = [](const Port& port) { return PictureInput::of(port) && port.shape[0] <= 1; };
  const auto named = model.find_input({"video", "frames", "frame"});
  if (named) return takes_pictures(inputs[*named]) ? named : std::nullopt;
  return find_by_shape(inputs, takes_pictures);
}

std::optional<std::size_t> find_query_input(const ModelFile& model) {
  const std::vector<Port>& inputs = model.signature.inputs;
  const auto takes_points = [](const Port& port) { return port.shape.size() == 3 && port.shape[2] == 3; };
  const auto named = model.find_input({"query_points", "queries", "points"});
  if (named) return takes_points(inputs[*named]) ? named : std::nullopt;
  return inputs.size() == 2 ? find_by_shape(inputs, takes_points) : std::nullopt;
}

bool ModelTracker::fits(const ModelFile& model) {
  return model.signature.inputs.size() > 1 && find_video_input(model) && find_tracks(model);
}

ModelTracker::ModelTracker(ModelFile file, const NetworkHost& host)
    : network_(std::move(file), host),
      video_input_(*find_video_input(model())),
      video_(*PictureInput::of(model().signature.inputs[video_input_])),
      size_(video_.size_or(model().notes.size.area() > 0 ? model().notes.size : kUsualSize)),
      feed_([this](Size picture) { return video_.stretch(picture, size_, model(), kMinusOneToOne); }),
      tracks_(*find_tracks(model())),
      occlusion_(find_logits(model(), kOcclusion, tracks_ + 1)),
      expected_distance_(find_logits(model(), kExpectedDistance, tracks_ + 2)) {
  if (!occlusion_)
    model().fail(
        "it gives tracks, but no occlusion logits. Export those too, or name them in its JSON file.");
}

int ModelTracker::count_points(const Port& queries, int chunk) const {
  if (queries.shape[1] != kOpen) return static_cast<int>(queries.shape[1]);
  if (chunk > 0) return std::min(chunk, kMaxPoints);
  return model().notes.points > 0 ? model().notes.points : kUsualPoints;
}

void ModelTracker::begin_pass(Backend& backend, const Pass& pass, Size picture,
                              std::span<const TrackSeed> seeds) {
  picture_ = picture;
  pass_ = pass;
  seeds_.assign(seeds.begin(), seeds.end());
  network_.open(backend.cuda_queue());
  begin(backend);
}

ModelTracker::ModelQuery ModelTracker::query_at(float x, float y, int frame) const {
  return {static_cast<float>(frame), y * size_.height / picture_.height, x * size_.width / picture_.width};
}

Tensor ModelTracker::pad_queries(std::span<const ModelQuery> queries, int points) {
  std::vector<float> values;
  for (int i = 0; i < points; ++i) {
    const ModelQuery& query = queries[i < std::ssize(queries) ? i : 0];
    values.insert(values.end(), {query.frame, query.y, query.x});
  }
  return make_tensor({1, points, 3}, std::move(values));
}

std::vector<std::size_t> ModelTracker::sample_outputs() const {
  std::vector<std::size_t> outputs{tracks_, *occlusion_};
  if (expected_distance_) outputs.push_back(*expected_distance_);
  return outputs;
}

std::vector<TrackSample> ModelTracker::samples_of(std::span<const Tensor> outputs, int points,
                                                  int frames) const {
  std::vector<TrackSample> samples(static_cast<std::size_t>(points) * frames);
  const auto values_of = [&](std::size_t output, const Dims& shape) {
    const Tensor& given = outputs[output];
    // Axes of length 1 may be left out.
    const auto without_ones = [](Dims dims) { return std::erase(dims, 1), dims; };
    if (without_ones(given.shape) == without_ones(shape) && !given.values.empty()) return given.values;
    model().fail(fmt::format("it gave {} as {}, in place of {}. Export it with points before frames.",
                             model().signature.outputs[output].name, describe_dims(given.shape),
                             describe_dims(shape)));
  };
  const auto tracks = values_of(tracks_, {1, points, frames, 2});
  const auto occlusion = values_of(*occlusion_, {1, points, frames});
  const auto distance = values_of(expected_distance_.value_or(*occlusion_), {1, points, frames});
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const float x = tracks[2 * i] * picture_.width / size_.width;
    const float y = tracks[2 * i + 1] * picture_.height / size_.height;
    const float confidence =
        chance_against(occlusion[i]) * (expected_distance_ ? chance_against(distance[i]) : 1);
    if (std::isfinite(x + y + confidence)) samples[i] = {x, y, confidence, confidence > 0.5F ? 1 : 0};
  }
  return samples;
}

std::unique_ptr<ModelTracker> make_model_tracker(const Settings& track, const ClipInfo& clip,
                                                 const NetworkHost& host) {
  ModelFile model(track.text("model"), host.sessions);
  const bool is_offline = find_query_input(model).has_value();
  if (!ModelTracker::fits(model) || (is_offline && model.signature.inputs.size() != 2)) {
    model.fail(
        "a tracker takes video [1, T, H, W, 3] and query_points [1, N, 3], and gives tracks [1, N, T, 2] and "
        "occlusion [1, N, T]. Export it so, or map its names in the JSON file beside it.");
  }
  if (is_offline && clip.is_live)
    model.fail("it needs the frames to come, which a live stream cannot give. Use an online tracker.");
  return (is_offline ? make_offline_tracker : make_online_tracker)(std::move(model), host,
                                                                   track.integer("chunk"));
}

}  // namespace phaselens
