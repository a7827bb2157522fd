#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <regex>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/thread_pool.h"
#include "core/formats/scratch_folder.h"
#include "core/inference/onnx_cuda.h"

namespace phaselens {
namespace {

ONNXTensorElementDataType to_onnx(ElementType type) { return static_cast<ONNXTensorElementDataType>(type); }

Ort::Value wrap(const void* elements, ElementType type, const Dims& shape, std::size_t count,
                const Ort::MemoryInfo& memory) {
  return Ort::Value::CreateTensor(memory, const_cast<void*>(elements), count * element_bytes(type),
                                  shape.data(), shape.size(), to_onnx(type));
}

Ort::Value to_host_value(const Tensor& tensor, ElementType type, const Ort::MemoryInfo& memory) {
  const Dims& shape = tensor.shape;
  if (type == ElementType::float32)
    return wrap(tensor.values.data(), type, shape, tensor.values.size(), memory);
  Ort::Value value =
      Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), shape.data(), shape.size(), to_onnx(type));
  floats_to_elements(tensor.values, type, value.GetTensorMutableRawData());
  return value;
}

Tensor to_tensor(Ort::Value value, bool is_wanted, bool is_on_device) {
  if (!value.IsTensor()) return {};
  const Ort::TensorTypeAndShapeInfo facts = value.GetTensorTypeAndShapeInfo();
  const auto type = static_cast<ElementType>(facts.GetElementType());
  const std::size_t count = facts.GetElementCount();
  if (!is_wanted || count == 0 || element_bytes(type) == 0) return {facts.GetShape()};
  const void* elements = value.GetTensorRawData();
  if (!is_on_device && type != ElementType::float32)
    return make_tensor(facts.GetShape(), elements_to_floats(elements, type, count));
  const auto owner = std::make_shared<Ort::Value>(std::move(value));
  if (is_on_device) return {facts.GetShape(), {}, owner, DeviceElements{elements, type}};
  return {facts.GetShape(), {static_cast<const float*>(elements), count}, owner};
}

// ONNX Runtime's words, on one line and without the file's name again.
std::string cause_of(const Ort::Exception& failure) {
  std::string_view text = failure.what();
  // These stand between long lines of its source code.
  static const std::regex cuda_failure(R"(CU[A-Z]+ failure -?\d+: [^;]*[^; ])");
  if (std::cmatch found; std::regex_search(failure.what(), found, cuda_failure)) return found.str();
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

  bool takes_on_device(std::size_t input) const override { return on_device_ && on_device_->inputs[input]; }

  std::vector<Tensor> run(std::span<const Tensor> inputs, const WantedOutputs& wanted, ReturnWhen when,
                          const std::stop_token& stop) override {
    try {
      Ort::RunOptions options;
      if (when == ReturnWhen::launched)
        options.AddConfigEntry("disable_synchronize_execution_providers", "1");
      const std::stop_callback on_stop(stop, [&] { options.SetTerminate(); });
      return run_bound(inputs, wanted, options);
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
    std::vector<RunNodes> runs = read_node_times(
        session_.EndProfilingAllocated(Ort::AllocatorWithDefaultOptions()).get(), model_.path);
    profile_folder_.reset();
    if (!provider_.is_cuda || runs.empty()) return runs;
    std::vector<std::string>& fallen_back = provider_.fallback_nodes.emplace();
    for (const NodeTime& node : runs.back()) {
      if (node.is_on_cpu) fallen_back.emplace_back(node.name.text());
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
    try {
      Ort::SessionOptions settings = settings_for(options);
      add_cuda_provider(settings, options);
      Ort::Session session(onnx_environment(), model_.path.c_str(), settings);
      device_memory_ = {"Cuda", OrtArenaAllocator, *options.cuda_device, OrtMemTypeDefault};
      on_device_ = find_port_places(session, model_.signature);
      session_ = std::move(session);
      provider_.is_cuda = true;
    } catch (const Error& refusal) {
      provider_.refusal = refusal.what();
    } catch (const Ort::Exception& failure) {
      provider_.refusal = cause_of(failure) + '.';
    }
  }

  Ort::Value to_value(const Tensor& tensor, std::size_t input) const {
    const ElementType type = model_.signature.inputs[input].type;
    if (!takes_on_device(input)) return to_host_value(tensor, type, host_memory_);
    return wrap(tensor.on_device.value().data, type, tensor.shape,
                static_cast<std::size_t>(count_elements(tensor.shape)), device_memory_);
  }

  bool gives_on_device(std::size_t output) const { return on_device_ && on_device_->outputs[output]; }

  // The binding's own SynchronizeInputs and SynchronizeOutputs would wait for the whole device.
  std::vector<Tensor> run_bound(std::span<const Tensor> inputs, const WantedOutputs& wanted,
                                const Ort::RunOptions& options) {
    const Signature& signature = model_.signature;
    Ort::IoBinding binding(session_);
    for (std::size_t i = 0; i < inputs.size(); ++i)
      binding.BindInput(signature.inputs[i].name.c_str(), to_value(inputs[i], i));
    for (std::size_t i = 0; i < signature.outputs.size(); ++i)
      binding.BindOutput(signature.outputs[i].name.c_str(),
                         gives_on_device(i) ? device_memory_ : host_memory_);
    session_.Run(options, binding);
    std::vector<Tensor> results;
    for (Ort::Value& value : binding.GetOutputValues()) {
      const std::size_t i = results.size();
      const bool is_wanted = std::ranges::count(wanted.read, i) + std::ranges::count(wanted.carried, i) > 0;
      results.push_back(to_tensor(std::move(value), is_wanted, gives_on_device(i)));
    }
    return results;
  }

  ModelFile model_;
  mutable std::mutex mutex_;
  Provider provider_;
  // It outlives the session, which writes there as it ends.
  std::optional<ScratchFolder> profile_folder_;
  Ort::MemoryInfo host_memory_ = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  Ort::MemoryInfo device_memory_{nullptr};
  std::optional<PortPlaces> on_device_;
  Ort::Session session_{nullptr};
};

}  // namespace

std::shared_ptr<Session> load_session(const ModelFile& model, const SessionOptions& options) {
  return std::make_shared<OnnxSession>(model, options);
}

}  // namespace phaselens
