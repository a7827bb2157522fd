#pragma once

#include <memory>
#include <span>
#include <stop_token>

#include "core/inference/model_file.h"
#include "core/inference/node_times.h"

namespace phaselens {

// Values pass as floats, whatever type the graph has for them.
struct Tensor {
  Dims shape;
  std::span<const float> values = {};
  // The values are CUDA memory, which only a float32 input takes.
  bool is_on_device = false;
  std::shared_ptr<const void> owner = {};
};

struct SessionOptions {
  int threads = 0;  // 0 is one per core
  // The CUDA provider is tried on this device. Without a stream it makes its own.
  std::optional<int> cuda_device = {};
  void* cuda_stream = nullptr;
  bool times_nodes = false;

  bool operator==(const SessionOptions&) const = default;
};

struct Provider {
  bool is_cuda = false;
  // Why it is not, where a CUDA device was asked for.
  std::string refusal = {};
  // What the CUDA provider left to the CPU. Known once nodes have been timed.
  std::vector<std::string> fallback_nodes = {};

  std::string_view name() const { return is_cuda ? "CUDA" : "CPU"; }
};

// A model loaded into ONNX Runtime. Any thread may run it. Failures throw Error, as ModelFile::fail does.
class Session {
 public:
  virtual ~Session() = default;

  virtual Provider provider() const = 0;
  // With the shapes that ONNX Runtime has worked out.
  virtual std::vector<Port> outputs() const = 0;

  // Both in the signature's order. It returns when the work is done. Unless they are read, outputs have only
  // shapes, and stay on the device. Throws Cancelled if it is stopped.
  virtual std::vector<Tensor> run(std::span<const Tensor> inputs, bool reads_outputs,
                                  const std::stop_token& stop) = 0;

  // The nodes of each run so far. ONNX Runtime gives these only once, and times none after that.
  virtual std::vector<RunNodes> take_node_times() = 0;
};

// Throws Error, naming the model and what to install.
void require_onnx_runtime(const std::string& model_path);

std::shared_ptr<Session> load_session(const ModelFile& model, const SessionOptions& options);

}  // namespace phaselens
