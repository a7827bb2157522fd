#include "core/inference/network.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/inference/session_cache.h"

namespace phaselens {
namespace {

const Label kStage = "model";
const Activity kFirstRun{Phase::setup, "model", "first run"};
const Activity kNewShape{Phase::setup, "model", "adapt to a new shape", Action::compile};
const Activity kReadNodeTimes{Phase::setup, "model", "read node times"};

// A run that takes longer is not done twice for the sake of its timing.
constexpr Nanoseconds kLongestRepeated = 2'000'000'000;
// ONNX Runtime holds every node's time in memory, with its shapes as text.
constexpr std::size_t kMostNodeTimes = 30'000;

bool is_measurably_slower(Nanoseconds taken, Nanoseconds usual) {
  constexpr Nanoseconds kNoise = 1'000'000;
  return taken - usual > std::max(usual / 2, kNoise);
}

}  // namespace

Network::Network(ModelFile model, NetworkHost host) : model_(std::move(model)), host_(std::move(host)) {
  if (host_.networks_to_report != nullptr) host_.networks_to_report->push_back(this);
}

std::optional<Provider> Network::provider() const {
  return session_ ? std::optional(session_->provider()) : std::nullopt;
}

void Network::open(CudaQueue* queue) {
  if (session_) return;
  const bool is_timed = host_.recorder.keeps_spans();
  SessionOptions options{.threads = host_.threads, .times_nodes = is_timed};
  if (queue) options.cuda_device = queue->device();
  // A shared session outlives the stream.
  if (queue && is_timed) options.cuda_stream = queue->stream();
  const ScopedSpan span(host_.recorder, {Phase::setup, kStage, Label("load " + model_.name())});
  const bool is_cached = !is_timed && host_.sessions != nullptr;
  adopt(is_cached ? host_.sessions->get(model_, options) : load_session(model_, options));
  is_in_queue_ = is_timed && is_cuda_;
}

void Network::adopt(std::shared_ptr<Session> session) {
  session_ = std::move(session);
  times_nodes_ = host_.recorder.keeps_spans();
  is_cuda_ = session_->provider().is_cuda;
  whole_run_ = {Phase::kernel, kStage,
                Label(fmt::format("{} provider: {}", session_->provider().name(), model_.name()))};
}

Network::Run Network::clock_run(std::span<const Tensor> inputs, bool reads_outputs,
                                std::vector<Tensor>& outputs) {
  outputs.clear();
  Run run{.start = host_now(), .step = host_.recorder.current_step()};
  outputs = session_->run(inputs, reads_outputs, host_.stop);
  run.end = host_now();
  if (times_nodes_) runs_with_nodes_.push_back(run);
  return run;
}

void Network::record(const Activity& activity, Nanoseconds start, Nanoseconds end, int step) const {
  host_.recorder.add(make_span(driver_lane(), activity, step, start, end));
}

void Network::record_warm(Run run) {
  Activity whole = whole_run_;
  // On CUDA a node's time is only that of its launch, so the whole run stays the kernel.
  if (times_nodes_ && !is_cuda_) whole.action = Action::hold_nodes;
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
    for (const NodeTime& node : nodes[i]) {
      record({is_cuda_ ? Phase::host : Phase::kernel, kStage, node.name}, std::min(start + node.start, end),
             std::min(start + node.end, end), step);
    }
  }
}

std::vector<Tensor> Network::run(std::span<const Tensor> inputs, bool reads_outputs) {
  std::vector<Tensor> outputs;
  Run run = clock_run(inputs, reads_outputs, outputs);
  if (!host_.recorder.keeps_spans()) return outputs;
  std::vector<Dims> shapes;
  double elements = 1;
  for (const Tensor& input : inputs) elements += count_elements(shapes.emplace_back(input.shape));
  const bool is_first = shapes_.empty();
  const bool is_new = shapes_.insert(std::move(shapes)).second;
  const bool is_quick = run.duration() < kLongestRepeated;
  if (is_first) {
    record(kFirstRun, run.start, run.end, run.step);
    time_per_element_ = static_cast<double>(run.duration()) / elements;
    if (!is_quick) return outputs;
    // So that even a single picture has node times.
    run = clock_run(inputs, reads_outputs, outputs);
  } else if (is_new && is_quick &&
             is_measurably_slower(run.duration(), static_cast<Nanoseconds>(elements * time_per_element_))) {
    // Only the same work again can tell what the new shape has cost.
    const Run again = clock_run(inputs, reads_outputs, outputs);
    const Nanoseconds adapted =
        is_measurably_slower(run.duration(), again.duration()) ? run.end - again.duration() : run.start;
    if (adapted > run.start) record(kNewShape, run.start, adapted, run.step);
    record(whole_run_, adapted, run.end, run.step);
    run = again;
  }
  record_warm(run);
  time_per_element_ = static_cast<double>(run.duration()) / elements;
  return outputs;
}

}  // namespace phaselens
