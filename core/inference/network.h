#pragma once

#include <set>

#include "core/inference/network_host.h"
#include "core/inference/session.h"
#include "core/pipeline/backend.h"
#include "core/pipeline/cuda_queue.h"

namespace phaselens {

// A model, with its loading and its runs recorded as spans. ONNX Runtime times a session's nodes only once,
// so a timed run loads the model anew. With a recorder that keeps no spans, a shared session serves.
class Network {
 public:
  Network(ModelFile model, NetworkHost host);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  const ModelFile& model() const { return model_; }
  // Nothing until it has been opened.
  std::optional<Provider> provider() const;

  // Loads it, the first time. With a queue, the CUDA provider is tried.
  void open(CudaQueue* queue);
  // In place of that.
  void adopt(std::shared_ptr<Session> session);
  // Whether it works in the queue, and so can read what was left on the device.
  bool is_in_queue() const { return is_in_queue_; }

  // As Session::run.
  std::vector<Tensor> run(std::span<const Tensor> inputs, bool reads_outputs = true);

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

  Run clock_run(std::span<const Tensor> inputs, bool reads_outputs, std::vector<Tensor>& outputs);
  void record(const Activity& activity, Nanoseconds start, Nanoseconds end, int step) const;
  void record_warm(Run run);

  ModelFile model_;
  NetworkHost host_;
  std::shared_ptr<Session> session_;
  Activity whole_run_;
  bool is_cuda_ = false;
  bool is_in_queue_ = false;
  bool times_nodes_ = false;
  std::vector<Run> runs_with_nodes_;
  // The inputs of the runs so far.
  std::set<std::vector<Dims>> shapes_;
  double time_per_element_ = 0;
};

}  // namespace phaselens
