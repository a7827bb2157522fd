#include "core/inference/network.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/inference/raw_outputs.h"
#include "core/inference/session_cache.h"
#include "core/inference/tensor_transfer.h"

namespace phaselens {
namespace {

const Label kStage = "model";
const Activity kFirstRun{Phase::setup, "model", "first run"};
const Activity kNewShape{Phase::setup, "model", "adapt to a new shape", Action::compile};
const Activity kTryShape{Phase::setup, "model", "try a new shape"};
const Activity kRunAndWait{Phase::sync, "model", "run and wait"};
const Activity kReadNodeTimes{Phase::setup, "model", "read node times"};
const Activity kKeepOutputs{Phase::host, "output", "keep raw outputs"};

// A run that takes longer is not done twice for the sake of its timing.
constexpr Nanoseconds kLongestRepeated = 2'000'000'000;
// ONNX Runtime holds every node's time in memory, with its shapes as text.
constexpr std::size_t kMostNodeTimes = 30'000;
// The CUDA provider frees its kernels' pinned parameters only in a run that it waits for itself.
constexpr std::size_t kLaunchesPerCleanUp = 256;

bool is_measurably_slower(Nanoseconds taken, Nanoseconds usual) {
  constexpr Nanoseconds kNoise = 1'000'000;
  return taken - usual > std::max(usual / 2, kNoise);
}

std::vector<Dims> shapes_of(std::span<const Tensor> tensors) {
  std::vector<Dims> shapes(tensors.size());
  std::ranges::transform(tensors, shapes.begin(), &Tensor::shape);
  return shapes;
}

}  // namespace

Network::Network(ModelFile model, NetworkHost host) : model_(std::move(model)), host_(std::move(host)) {
  if (host_.networks_to_report != nullptr) host_.networks_to_report->push_back(this);
}

std::optional<Provider> Network::provider() const {
  return session_ ? std::optional(session_->provider()) : std::nullopt;
}

void Network::open(CudaQueue* queue) {
  const bool is_timed = host_.recorder.keeps_spans();
  SessionOptions options{.threads = host_.threads, .times_nodes = is_timed};
  if (queue != nullptr) options.cuda_device = queue->device();
  // A cached session may outlive the stream, so it has its own.
  if (queue != nullptr && is_timed) options.cuda_stream = queue->stream();
  queue_ = queue;
  if (session_ && options == options_) return;
  const ScopedSpan span(host_.recorder, {Phase::setup, kStage, Label("load " + model_.name())});
  record_node_times();
  session_.reset();
  options_ = options;
  const bool is_cached = !is_timed && host_.sessions != nullptr;
  adopt(is_cached ? host_.sessions->get(model_, options) : load_session(model_, options));
}

void Network::adopt(std::shared_ptr<Session> session) {
  session_ = std::move(session);
  times_nodes_ = host_.recorder.keeps_spans();
  is_cuda_ = session_->provider().is_cuda;
  whole_run_ = {Phase::kernel, kStage,
                Label(fmt::format("{} provider: {}", session_->provider().name(), model_.name()))};
  runs_with_nodes_.clear();
  is_unfinished_ = false;
  shapes_.clear();
}

Tensor Network::read(Tensor tensor, std::string_view name) const {
  if (tensor.is_only_on_device()) download_and_wait(*queue_, std::array{Download{&tensor, name}});
  return tensor;
}

Tensor Network::place(std::size_t input, Tensor tensor) const {
  const Port& port = model_.signature.inputs[input];
  if (!takes_on_device(input)) return read(std::move(tensor), port.name);
  if (tensor.on_device && tensor.on_device->type == port.type) return tensor;
  return upload_tensor(*queue_, host_.recorder, read(std::move(tensor), port.name), port);
}

std::vector<Tensor> Network::run(std::span<const Tensor> inputs, const WantedOutputs& wanted) {
  RawOutputs* raw = host_.raw_outputs;
  if (raw == nullptr || !raw->is_taking()) return run_for(inputs, wanted);
  const std::vector<Port>& ports = model_.signature.outputs;
  WantedOutputs all{std::vector<std::size_t>(ports.size()), wanted.carried};
  std::iota(all.read.begin(), all.read.end(), 0);
  std::vector<Tensor> outputs = run_for(inputs, all);
  const ScopedSpan span(host_.recorder, kKeepOutputs);
  for (std::size_t i = 0; i < ports.size(); ++i) raw->add(ports[i], outputs[i]);
  return outputs;
}

std::vector<Tensor> Network::run_for(std::span<const Tensor> inputs, const WantedOutputs& wanted) {
  std::vector<Tensor> placed(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) placed[i] = place(i, inputs[i]);
  Call call{placed, wanted};
  if (host_.recorder.keeps_spans()) {
    is_cuda_ ? run_timed_on_cuda(call) : run_timed_on_cpu(call);
    return std::move(call.outputs);
  }
  // Its own stream does not follow ours.
  if (is_cuda_) queue_->wait();
  clock_run(call);
  if (is_cuda_) collect(call);
  return std::move(call.outputs);
}

Network::Run Network::clock_run(Call& call) {
  // ONNX Runtime may or may not have listed a run that failed, so later node times could not be placed.
  if (is_unfinished_) record_node_times();
  call.outputs.clear();
  is_unfinished_ = true;
  Run run{.start = host_now(), .step = host_.recorder.current_step()};
  call.outputs = session_->run(call.inputs, call.wanted, ReturnWhen::done, host_.stop);
  run.end = host_now();
  is_unfinished_ = false;
  if (times_nodes_) runs_with_nodes_.push_back(run);
  return run;
}

void Network::record(const Activity& activity, Nanoseconds start, Nanoseconds end, int step) const {
  host_.recorder.add(make_span(driver_lane(), activity, step, start, end));
}

void Network::record_warm(Run run) {
  Activity whole = whole_run_;
  if (times_nodes_) whole.action = Action::hold_nodes;
  record(whole, run.start, run.end, run.step);
  if (!times_nodes_) return;
  runs_with_nodes_.back().is_warm = true;
  if (runs_with_nodes_.size() * model_.signature.nodes < kMostNodeTimes) return;
  const ScopedSpan span(host_.recorder, kReadNodeTimes);
  record_node_times();
}

void Network::record_node_times() {
  if (!std::exchange(times_nodes_, false)) return;
  const std::vector<RunNodes> nodes = session_->take_node_times();
  for (std::size_t i = 0; i < std::min(nodes.size(), runs_with_nodes_.size()); ++i) {
    const auto [start, end, step, is_warm] = runs_with_nodes_[i];
    if (!is_warm) continue;
    for (const NodeTime& node : nodes[i])
      record({Phase::kernel, kStage, node.name}, std::min(start + node.start, end),
             std::min(start + node.end, end), step);
  }
}

void Network::run_timed_on_cpu(Call& call) {
  Run run = clock_run(call);
  double elements = 1;
  for (const Tensor& input : call.inputs) elements += count_elements(input.shape);
  const bool is_first = shapes_.empty();
  const bool is_new = shapes_.insert(shapes_of(call.inputs)).second;
  if (!is_first && is_new && run.duration() < kLongestRepeated &&
      is_measurably_slower(run.duration(), static_cast<Nanoseconds>(elements * time_per_element_))) {
    // Only the same work again can tell what the new shape has cost.
    const Run again = clock_run(call);
    const Nanoseconds adapted =
        is_measurably_slower(run.duration(), again.duration()) ? run.end - again.duration() : run.start;
    if (adapted > run.start) record(kNewShape, run.start, adapted, run.step);
    record(whole_run_, adapted, run.end, run.step);
    run = again;
  }
  record_warm(run);
  time_per_element_ = static_cast<double>(run.duration()) / elements;
}

void Network::launch(Call& call) {
  call.outputs.clear();
  queue_->enqueue(kStage, whole_run_.name, [&] {
    const bool cleans_up = ++launches_ % kLaunchesPerCleanUp == 0;
    std::optional<ScopedSpan> blocked;
    if (cleans_up) blocked.emplace(host_.recorder, kRunAndWait);
    call.outputs = session_->run(call.inputs, call.wanted,
                                 cleans_up ? ReturnWhen::done : ReturnWhen::launched, host_.stop);
  });
}

void Network::collect(Call& call) const {
  std::vector<Download> downloads;
  downloads.reserve(call.wanted.read.size());
  for (const std::size_t output : call.wanted.read)
    downloads.push_back({&call.outputs[output], model_.signature.outputs[output].name});
  download_and_wait(*queue_, downloads);
}

// On new shapes cuDNN searches for algorithms and the provider allocates, so that run is not the one timed.
void Network::run_timed_on_cuda(Call& call) {
  const bool is_first = shapes_.empty();
  std::optional<Run> trial;
  if (std::vector<Dims> shapes = shapes_of(call.inputs); !shapes_.contains(shapes)) {
    trial = clock_run(call);
    shapes_.insert(std::move(shapes));
  }
  if (is_first) {
    // A node's time is only that of its launch, and taking it slows the launch. One run tells where each ran.
    const ScopedSpan span(host_.recorder, kReadNodeTimes);
    record_node_times();
  }
  const Nanoseconds start = host_now();
  launch(call);
  collect(call);
  if (!trial) return;
  const Nanoseconds usual = host_now() - start;
  const bool has_adapted = !is_first && is_measurably_slower(trial->duration(), usual);
  const Nanoseconds adapted = has_adapted ? trial->end - usual : trial->start;
  if (has_adapted) record(kNewShape, trial->start, adapted, trial->step);
  record(is_first ? kFirstRun : kTryShape, adapted, trial->end, trial->step);
}

}  // namespace phaselens
