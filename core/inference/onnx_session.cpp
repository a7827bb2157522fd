#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/thread_pool.h"
#include "core/formats/scratch_folder.h"
#include "core/inference/onnx_api.h"
#include "core/inference/session.h"

namespace phaselens {
namespace {

// Calls visit with a value of the type's C++ counterpart.
template <class Visit>
void with_type(ElementType type, const Visit& visit) {
  switch (type) {
    case ElementType::boolean: visit(bool{}); break;
    case ElementType::uint8: visit(std::uint8_t{}); break;
    case ElementType::int8: visit(std::int8_t{}); break;
    case ElementType::uint16: visit(std::uint16_t{}); break;
    case ElementType::int16: visit(std::int16_t{}); break;
    case ElementType::int32: visit(std::int32_t{}); break;
    case ElementType::int64: visit(std::int64_t{}); break;
    case ElementType::float16: visit(Ort::Float16_t{}); break;
    case ElementType::float64: visit(double{}); break;
    default: break;
  }
}

template <class Element>
Element to_element(float value) {
  if constexpr (std::is_integral_v<Element>) {
    using Limits = std::numeric_limits<Element>;
    return static_cast<Element>(std::clamp<long long>(std::llround(value), Limits::min(), Limits::max()));
  } else {
    return Element(value);
  }
}

Ort::Value to_value(const Tensor& tensor, ElementType type, const Ort::MemoryInfo& memory) {
  const Dims& shape = tensor.shape;
  if (type == ElementType::float32) {
    return Ort::Value::CreateTensor(memory, const_cast<float*>(tensor.values.data()), tensor.values.size(),
                                    shape.data(), shape.size());
  }
  Ort::Value value = Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), shape.data(), shape.size(),
                                              static_cast<ONNXTensorElementDataType>(type));
  with_type(type, [&]<class Element>(Element) {
    std::ranges::transform(tensor.values, value.GetTensorMutableData<Element>(), to_element<Element>);
  });
  return value;
}

Tensor to_tensor(Ort::Value value, bool is_read) {
  if (!value.IsTensor()) return {};
  const Ort::TensorTypeAndShapeInfo facts = value.GetTensorTypeAndShapeInfo();
  const auto type = static_cast<ElementType>(facts.GetElementType());
  const std::size_t count = facts.GetElementCount();
  if (!is_read) return {facts.GetShape()};
  if (type == ElementType::float32) {
    const auto owner = std::make_shared<Ort::Value>(std::move(value));
    return {facts.GetShape(), {owner->GetTensorData<float>(), count}, false, owner};
  }
  const auto floats = std::make_shared<std::vector<float>>();
  with_type(type, [&]<class Element>(Element) {
    floats->resize(count);
    std::transform(value.GetTensorData<Element>(), value.GetTensorData<Element>() + count, floats->begin(),
                   [](Element element) { return static_cast<float>(element); });
  });
  return {facts.GetShape(), *floats, false, floats};
}

// ONNX Runtime's words, on one line and without the file's name again.
std::string cause_of(const Ort::Exception& failure) {
  std::string_view text = failure.what();
  constexpr std::string_view kLead = " failed:";
  if (text.starts_with("Load model from") && text.find(kLead) != std::string_view::npos)
    text.remove_prefix(text.find(kLead) + kLead.size());
  text = trim(text);
  return shorten(text.substr(0, text.find_last_not_of('.') + 1), 600);
}

class OnnxSession final : public Session {
 public:
  OnnxSession(ModelFile model, const SessionOptions& options) : model_(std::move(model)) {
    if (options.times_nodes) profile_folder_.emplace();
    if (options.cuda_device) try_cuda(options);
    try {
      if (!provider_.is_cuda) session_ = {onnx_environment(), model_.path.c_str(), settings_for(options)};
    } catch (const Ort::Exception& failure) {
      model_.fail(
          fmt::format("ONNX Runtime {} cannot load it: {}. Export it again, with standard operators of an "
                      "opset that this "
                      "version knows.",
                      onnx_runtime_version(), cause_of(failure)));
    }
  }

  Provider provider() const override {
    const std::scoped_lock lock(mutex_);
    return provider_;
  }

  std::vector<Port> outputs() const override {
    std::vector<Port> ports = model_.signature.outputs;
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const Ort::TypeInfo type = session_.GetOutputTypeInfo(i);
      if (type.GetONNXType() != ONNX_TYPE_TENSOR || ports[i].has_rank) continue;
      ports[i].type = static_cast<ElementType>(type.GetTensorTypeAndShapeInfo().GetElementType());
      ports[i].shape = type.GetTensorTypeAndShapeInfo().GetShape();
      ports[i].has_rank = !ports[i].shape.empty();
    }
    return ports;
  }

  std::vector<Tensor> run(std::span<const Tensor> inputs, bool reads_outputs,
                          const std::stop_token& stop) override {
    try {
      Ort::RunOptions options;
      const std::stop_callback on_stop(stop, [&] { options.SetTerminate(); });
      return run_bound(inputs, reads_outputs, options);
    } catch (const Ort::Exception& failure) {
      throw_if_stopped(stop);
      std::vector<std::string> shapes;
      for (const Tensor& input : inputs.first(std::min<std::size_t>(inputs.size(), 8)))
        shapes.push_back(describe_dims(input.shape));
      model_.fail(fmt::format("it failed on {}: {}. Give the sizes that it needs in the JSON file beside it.",
                              join(shapes, ", "), cause_of(failure)));
    }
  }

  std::vector<RunNodes> take_node_times() override {
    const std::scoped_lock lock(mutex_);
    if (!profile_folder_) return {};
    std::vector<RunNodes> runs =
        read_node_times(session_.EndProfilingAllocated(Ort::AllocatorWithDefaultOptions()).get());
    profile_folder_.reset();
    if (!provider_.is_cuda || runs.empty()) return runs;
    for (const NodeTime& node : runs.back()) {
      if (node.is_on_cpu) provider_.fallback_nodes.emplace_back(node.name.text());
    }
    return runs;
  }

 private:
  Ort::SessionOptions settings_for(const SessionOptions& options) const {
    Ort::SessionOptions settings;
    settings.SetIntraOpNumThreads(options.threads > 0 ? options.threads : available_cores());
    // Between runs the decoder needs the cores.
    settings.AddConfigEntry("session.force_spinning_stop", "1");
    if (profile_folder_) settings.EnableProfiling((*profile_folder_ / "nodes").c_str());
    return settings;
  }

  void try_cuda(const SessionOptions& options) {
    if (std::ranges::count(Ort::GetAvailableProviders(), "CUDAExecutionProvider") == 0) {
      provider_.refusal = "this ONNX Runtime has none; set ONNXRUNTIME_ROOT to a GPU build";
      return;
    }
    OrtCUDAProviderOptions cuda;
    cuda.device_id = *options.cuda_device;
    cuda.has_user_compute_stream = options.cuda_stream != nullptr ? 1 : 0;
    cuda.user_compute_stream = options.cuda_stream;
    try {
      Ort::SessionOptions settings = settings_for(options);
      settings.AppendExecutionProvider_CUDA(cuda);
      session_ = {onnx_environment(), model_.path.c_str(), settings};
      device_memory_ = {"Cuda", OrtArenaAllocator, cuda.device_id, OrtMemTypeDefault};
      provider_.is_cuda = true;
    } catch (const Ort::Exception& failure) {
      provider_.refusal = cause_of(failure);
    }
  }

  std::vector<Tensor> run_bound(std::span<const Tensor> inputs, bool reads_outputs,
                                const Ort::RunOptions& options) {
    Ort::IoBinding binding(session_);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Port& port = model_.signature.inputs[i];
      binding.BindInput(port.name.c_str(), to_value(inputs[i], port.type,
                                                    inputs[i].is_on_device ? device_memory_ : host_memory_));
    }
    for (const Port& port : model_.signature.outputs)
      binding.BindOutput(port.name.c_str(),
                         provider_.is_cuda && !reads_outputs ? device_memory_ : host_memory_);
    // Copies from the host do not go through the stream.
    if (provider_.is_cuda && !std::ranges::all_of(inputs, &Tensor::is_on_device)) binding.SynchronizeInputs();
    session_.Run(options, binding);
    if (provider_.is_cuda) binding.SynchronizeOutputs();
    std::vector<Tensor> results;
    for (Ort::Value& value : binding.GetOutputValues())
      results.push_back(to_tensor(std::move(value), reads_outputs));
    return results;
  }

  ModelFile model_;
  mutable std::mutex mutex_;
  Provider provider_;
  // It outlives the session, which writes there as it ends.
  std::optional<ScratchFolder> profile_folder_;
  Ort::MemoryInfo host_memory_ = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  Ort::MemoryInfo device_memory_{nullptr};
  Ort::Session session_{nullptr};
};

}  // namespace

std::shared_ptr<Session> load_session(const ModelFile& model, const SessionOptions& options) {
  return std::make_shared<OnnxSession>(model, options);
}

}  // namespace phaselens
