#pragma once

#include <stop_token>

#include "core/inference/model_file.h"
#include "core/inference/node_times.h"
#include "core/inference/tensor.h"

namespace phaselens {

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
  std::optional<std::vector<std::string>> fallback_nodes = {};

  std::string_view name() const { return is_cuda ? "CUDA" : "CPU"; }
};

// Indexes into the signature's outputs. The others come with only their shapes.
struct WantedOutputs {
  // Their values are needed on the host.
  std::vector<std::size_t> read = {};
  // They go into a later run, and so stay where they were made.
  std::vector<std::size_t> carried = {};
};

enum class ReturnWhen : std::uint8_t { done, launched };

// A model loaded into ONNX Runtime. Any thread may run it. Failures throw Error, as ModelFile::fail does.
class Session {
 public:
  virtual ~Session() = default;

  virtual Provider provider() const = 0;
  // With the shapes that ONNX Runtime has worked out.
  virtual std::vector<Port> outputs() const = 0;
  // Even the CUDA provider reads some inputs on the host, such as sizes.
  virtual bool takes_on_device(std::size_t input) const = 0;

  // Inputs and outputs are in the signature's order. It copies nothing: each input must be where it is taken,
  // and each output stays where it is made. Throws Cancelled if it is stopped.
  virtual std::vector<Tensor> run(std::span<const Tensor> inputs, const WantedOutputs& wanted,
                                  ReturnWhen when, const std::stop_token& stop) = 0;

  // The nodes of each run so far. ONNX Runtime gives these only once, and times none after that.
  virtual std::vector<RunNodes> take_node_times() = 0;
};

// Throws Error, naming the model and what to install.
void require_onnx_runtime(const std::string& model_path);

std::shared_ptr<Session> load_session(const ModelFile& model, const SessionOptions& options);

}  // namespace phaselens
