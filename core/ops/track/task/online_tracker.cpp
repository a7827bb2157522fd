#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/ops/track/task/model_tracker.h"

namespace phaselens {
namespace {

const Activity kStartPoints{Phase::host, "model", "start points"};

ModelFile open_encoder(const ModelFile& model, SessionCache* sessions) {
  std::string path = model.notes.encoder;
  if (path.empty()) path = std::filesystem::path(model.path).replace_extension().string() + "_encoder.onnx";
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) {
    model.fail(fmt::format(
        "it takes no query_points, so it is an online tracker, but its query encoder {} is missing. Put it "
        "there, or give it as \"encoder\" in the JSON file.",
        path));
  }
  ModelFile encoder(path, sessions);
  if (encoder.signature.inputs.size() != 2 || !find_video_input(encoder) || !find_query_input(encoder))
    encoder.fail("a query encoder takes video [1, 1, H, W, 3] and query_points [1, N, 3]. Export it so.");
  return encoder;
}

std::optional<std::size_t> index_of(const std::vector<Port>& ports, const std::string& name) {
  const auto port = std::ranges::find(ports, name, &Port::name);
  return port != ports.end() ? std::optional<std::size_t>(port - ports.begin()) : std::nullopt;
}

// An input with a slice for each point: features that the encoder gives once, or state from the frame before.
struct Carried {
  std::size_t input = 0;
  bool is_state = false;
  std::size_t output = 0;  // the tracker's for state, otherwise the encoder's
  Dims shape = {};
  std::size_t point_axis = 0;

  // Calls visit(offset, length) for each run of values that belongs to the first so many points.
  template <class Visit>
  void for_points(int count, const Visit& visit) const {
    const auto after_points = shape.begin() + static_cast<std::ptrdiff_t>(point_axis) + 1;
    const auto each = static_cast<std::size_t>(count_elements({after_points, shape.end()}));
    const auto all = static_cast<std::size_t>(count_elements(shape));
    for (std::size_t at = 0; at < all; at += each * shape[point_axis]) visit(at, count * each);
  }
};

class OnlineTracker final : public ModelTracker {
 public:
  OnlineTracker(ModelFile file, const NetworkHost& host, int chunk)
      : ModelTracker(std::move(file), host),
        recorder_(host.recorder),
        encoder_(open_encoder(model(), host.sessions), host),
        encoder_queries_(*find_query_input(encoder_.model())),
        points_(count_points(encoder_.model().signature.inputs[encoder_queries_], chunk)) {
    if (video_.frames_or(1) != 1) model().fail("an online tracker takes one frame at a time. Export it so.");
    for (std::size_t input = 0; input < model().signature.inputs.size(); ++input) {
      if (input != video_input_) carried_.push_back(trace(input));
    }
    step_outputs_.read = sample_outputs();
    for (const Carried& carried : carried_)
      (carried.is_state ? step_outputs_ : encoder_outputs_).carried.push_back(carried.output);
  }

  void collect(const Frame& frame, int step, int started, const Sink& sink) override {
    const Tensor picture = feed_.tensor_for(video_);
    const Tensor placed = network_.place(video_input_, picture);
    for (int first = 0; first < started; first += points_) {
      const int end = std::min(first + points_, started);
      Chunk& chunk = chunks_[first / points_];
      if (encoded_ < end) encode(picture, first, end, chunk);
      const std::vector<TrackSample> samples = step_on(placed, chunk);
      for (int i = first; i < end; ++i) {
        const TrackSeed& seed = seeds_[i];
        sink(i, frame.index,
             seed.first_step == step ? TrackSample{seed.x, seed.y, 1, 1} : samples[i - first]);
      }
    }
  }

  void end_run() noexcept override {
    chunks_.clear();
    ModelTracker::end_run();
  }

 private:
  // Each carried input, for one run's worth of points. They stay where the network works.
  using Chunk = std::vector<Tensor>;

  Carried trace(std::size_t input) const {
    const Port& port = model().signature.inputs[input];
    Carried carried{.input = input, .shape = port.shape, .point_axis = find_point_axis(port)};
    carried.shape[carried.point_axis] = points_;
    std::ranges::replace(carried.shape, kOpen, 1);
    std::optional<std::size_t> source = index_of(encoder_.model().signature.outputs, port.name);
    carried.is_state = !source;
    for (const std::string& name : {"new_" + port.name, "next_" + port.name, port.name + "_out"}) {
      if (!source) source = index_of(model().signature.outputs, name);
    }
    if (!source) {
      model().fail(
          fmt::format("nothing feeds its input {0}. Export the encoder with an output {0}, or this with one "
                      "called new_{0}.",
                      port.name));
    }
    carried.output = *source;
    return carried;
  }

  std::size_t find_point_axis(const Port& port) const {
    const Dims& shape = port.shape;
    std::vector<std::size_t> axes;
    for (const std::int64_t length : {kOpen, std::int64_t{points_}}) {
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] == length) axes.push_back(axis);
      }
      if (!axes.empty()) break;
    }
    if (axes.size() == 1) return axes.front();
    if (const auto given = model().notes.point_axis; given && std::ranges::count(axes, *given) > 0)
      return *given;
    if (std::ranges::count(axes, 1) > 0 && shape[0] <= 1) return 1;
    model().fail(fmt::format(
        "it is not clear which axis of {} holds the {} points. Give it as \"point_axis\" in the JSON file.",
        port.name, points_));
  }

  void begin(Backend& backend) override {
    encoder_.open(backend.cuda_queue());
    feed_.begin(backend, network_.takes_on_device(video_input_) && video_.takes_plain_picture());
    const int count = divide_up(static_cast<int>(seeds_.size()), points_);
    double values = 0;
    for (const Carried& carried : carried_) values += count_elements(carried.shape);
    model().require_room({count, static_cast<std::int64_t>(std::min(values, 1e18))});
    chunks_.assign(count, Chunk(carried_.size()));
    encoded_ = 0;
  }

  Tensor as_input(const Carried& carried, Tensor output) const {
    if (count_elements(output.shape) == count_elements(carried.shape) &&
        (output.on_device || !output.values.empty())) {
      output.shape = carried.shape;
      return output;
    }
    model().fail(
        fmt::format("its input {} is {}, but {} came for it. Export both graphs for the same points.",
                    model().signature.inputs[carried.input].name, describe_dims(carried.shape),
                    describe_dims(output.shape)));
  }

  // Starts the chunk's new points: they get their features, and a state of zeros.
  void encode(const Tensor& picture, int first, int end, Chunk& chunk) {
    std::vector<ModelQuery> queries;
    for (int i = first; i < end; ++i) queries.push_back(query_at(seeds_[i].x, seeds_[i].y, 0));
    std::array inputs{picture, picture};
    inputs.at(encoder_queries_) = pad_queries(queries, points_);
    const std::vector<Tensor> features = encoder_.run(inputs, encoder_outputs_);
    for (std::size_t i = 0; i < carried_.size(); ++i) {
      const Carried& carried = carried_[i];
      Tensor fresh = carried.is_state ? zeros(carried.shape) : as_input(carried, features[carried.output]);
      if (encoded_ > first) fresh = keep_points(carried, encoded_ - first, chunk[i], fresh);
      chunk[i] = network_.place(carried.input, std::move(fresh));
    }
    encoded_ = end;
  }

  Tensor zeros(const Dims& shape) const {
    const ScopedSpan span(recorder_, kStartPoints);
    return make_tensor(shape, std::vector<float>(static_cast<std::size_t>(count_elements(shape))));
  }

  // The fresh tensor, but with the old one's first points. The padding is fresh too, so that the network
  // never sees features of zeros.
  Tensor keep_points(const Carried& carried, int count, const Tensor& old, const Tensor& fresh) const {
    const std::string& name = model().signature.inputs[carried.input].name;
    const Tensor kept = network_.read(old, name);
    const Tensor rest = network_.read(fresh, name);
    const ScopedSpan span(recorder_, kStartPoints);
    std::vector<float> values(rest.values.begin(), rest.values.end());
    carried.for_points(count, [&](std::size_t at, std::size_t length) {
      std::copy_n(&kept.values[at], length, &values[at]);
    });
    return make_tensor(carried.shape, std::move(values));
  }

  std::vector<TrackSample> step_on(const Tensor& picture, Chunk& chunk) {
    std::vector<Tensor> inputs(carried_.size() + 1, picture);
    for (std::size_t i = 0; i < carried_.size(); ++i) inputs[carried_[i].input] = chunk[i];
    const std::vector<Tensor> outputs = network_.run(inputs, step_outputs_);
    for (std::size_t i = 0; i < carried_.size(); ++i) {
      if (carried_[i].is_state) chunk[i] = as_input(carried_[i], outputs[carried_[i].output]);
    }
    return samples_of(outputs, points_, 1);
  }

  Recorder& recorder_;
  Network encoder_;
  std::size_t encoder_queries_;
  int points_;
  std::vector<Carried> carried_;
  WantedOutputs step_outputs_;
  WantedOutputs encoder_outputs_;
  std::vector<Chunk> chunks_;
  int encoded_ = 0;
};

}  // namespace

std::unique_ptr<ModelTracker> make_online_tracker(ModelFile model, const NetworkHost& host, int chunk) {
  return std::make_unique<OnlineTracker>(std::move(model), host, chunk);
}

}  // namespace phaselens
