#pragma once

#include <set>

#include "core/inference/network_host.h"
#include "core/inference/session.h"
#include "core/profile/recorder.h"

namespace phaselens {

class CudaQueue;

// A model, with its loading and its runs recorded as spans. ONNX Runtime times a session's nodes only once,
// so a timed network loads its own session. With a recorder that keeps no spans, a cached one serves.
// Tensors that it gives may hold buffers of the queue, and must be let go of when the pipeline's run ends.
// A timed one must go before the queue does, as the CUDA provider uses the stream when it is destroyed.
class Network {
 public:
  Network(ModelFile model, NetworkHost host);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  const ModelFile& model() const { return model_; }
  // Nothing until it has been opened.
  std::optional<Provider> provider() const;

  // For each run of the pipeline. It loads the model the first time, and again for another device. With a
  // queue, the CUDA provider is tried.
  void open(CudaQueue* queue);
  // In place of that.
  void adopt(std::shared_ptr<Session> session);

  // Whether it is best given this input in device memory.
  bool takes_on_device(std::size_t input) const { return session_->takes_on_device(input); }
  // The tensor as that input takes it. A run does this itself, but several runs can so share one upload.
  Tensor place(std::size_t input, Tensor tensor) const;
  // With its values on the host. `name` is for the download's span.
  Tensor read(Tensor tensor, std::string_view name) const;

  // Inputs and outputs are in the signature's order. It returns when the work is done.
  std::vector<Tensor> run(std::span<const Tensor> inputs, const WantedOutputs& wanted);

  // Adds the nodes of the runs so far to the steps that they ran in. Later runs are recorded whole.
  void record_node_times();

 private:
  struct Run {
    Nanoseconds start = 0;
    Nanoseconds end = 0;
    int step = 0;
    bool is_warm = false;

    Nanoseconds duration() const { return end - start; }
  };

  struct Call {
    std::span<const Tensor> inputs;
    const WantedOutputs& wanted;
    std::vector<Tensor> outputs = {};
  };

  std::vector<Tensor> run_for(std::span<const Tensor> inputs, const WantedOutputs& wanted);
  void run_timed_on_cpu(Call& call);
  void run_timed_on_cuda(Call& call);
  void launch(Call& call);
  void collect(Call& call) const;
  Run clock_run(Call& call);
  void record(const Activity& activity, Nanoseconds start, Nanoseconds end, int step) const;
  void record_warm(Run run);

  ModelFile model_;
  NetworkHost host_;
  CudaQueue* queue_ = nullptr;
  SessionOptions options_;
  std::shared_ptr<Session> session_;
  Activity whole_run_;
  bool is_cuda_ = false;
  bool times_nodes_ = false;
  bool is_unfinished_ = false;
  std::vector<Run> runs_with_nodes_;
  // The inputs of the runs so far.
  std::set<std::vector<Dims>> shapes_;
  double time_per_element_ = 0;
  std::size_t launches_ = 0;
};

}  // namespace phaselens
