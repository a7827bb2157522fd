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

using OwnedValue = ort::Owned<ort::Value>;

OwnedValue wrap(const void* elements, ElementType type, const Dims& shape, std::size_t count,
                const ort::MemoryInfo* memory) {
  return ort::CreateTensorWithDataAsOrtValue(memory, const_cast<void*>(elements), count * element_bytes(type),
                                             shape.data(), shape.size(), static_cast<int>(type));
}

OwnedValue to_host_value(const Tensor& tensor, ElementType type, const ort::MemoryInfo* memory) {
  const Dims& shape = tensor.shape;
  if (type == ElementType::float32)
    return wrap(tensor.values.data(), type, shape, tensor.values.size(), memory);
  OwnedValue value = ort::CreateTensorAsOrtValue(ort::GetAllocatorWithDefaultOptions(), shape.data(),
                                                 shape.size(), static_cast<int>(type));
  floats_to_elements(tensor.values, type, ort::GetTensorMutableData(value.get()));
  return value;
}

Dims shape_of(const ort::TensorInfo* facts) {
  Dims shape(ort::GetDimensionsCount(facts));
  ort::GetDimensions(facts, shape.data(), shape.size());
  return shape;
}

Tensor to_tensor(OwnedValue value, bool is_wanted, bool is_on_device) {
  if (ort::IsTensor(value.get()) == 0) return {};
  const ort::Owned<ort::TensorInfo> facts = ort::GetTensorTypeAndShape(value.get());
  const auto type = static_cast<ElementType>(ort::GetTensorElementType(facts.get()));
  const std::size_t count = ort::GetTensorShapeElementCount(facts.get());
  const Dims shape = shape_of(facts.get());
  if (!is_wanted || count == 0 || element_bytes(type) == 0) return {shape};
  const void* elements = ort::GetTensorMutableData(value.get());
  if (!is_on_device && type != ElementType::float32)
    return make_tensor(shape, elements_to_floats(elements, type, count));
  const std::shared_ptr<const void> owner = std::move(value);
  if (is_on_device) return {shape, {}, owner, DeviceElements{elements, type}};
  return {shape, {static_cast<const float*>(elements), count}, owner};
}

std::vector<OwnedValue> bound_outputs(const ort::IoBinding* binding) {
  ort::Value** values = nullptr;
  std::size_t count = 0;
  ort::GetBoundOutputValues(binding, ort::GetAllocatorWithDefaultOptions(), &values, &count);
  const ort::Owned<ort::Value*> list(values);
  return std::vector<OwnedValue>(values, values + count);
}

// ONNX Runtime's words, on one line and without the file's name again.
std::string cause_of(const ort::Failure& failure) {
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
      if (!provider_.is_cuda)
        session_ = ort::CreateSession(onnx_environment(), model_.path.c_str(), settings_for(options).get());
    } catch (const ort::Failure& failure) {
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
      const ort::Owned<ort::TypeInfo> type = ort::SessionGetOutputTypeInfo(session_.get(), i);
      if (ort::GetOnnxTypeFromTypeInfo(type.get()) != ort::kTensorType || ports[i].has_rank) continue;
      const ort::TensorInfo* facts = ort::CastTypeInfoToTensorInfo(type.get());
      ports[i].type = static_cast<ElementType>(ort::GetTensorElementType(facts));
      ports[i].shape = shape_of(facts);
      ports[i].has_rank = !ports[i].shape.empty();
    }
    return ports;
  }

  bool takes_on_device(std::size_t input) const override { return on_device_ && on_device_->inputs[input]; }

  std::vector<Tensor> run(std::span<const Tensor> inputs, const WantedOutputs& wanted, ReturnWhen when,
                          const std::stop_token& stop) override {
    try {
      const ort::Owned<ort::RunOptions> options = ort::CreateRunOptions();
      if (when == ReturnWhen::launched)
        ort::AddRunConfigEntry(options.get(), "disable_synchronize_execution_providers", "1");
      const std::stop_callback on_stop(stop, [&] { ort::RunOptionsSetTerminate(options.get()); });
      return run_bound(inputs, wanted, options.get());
    } catch (const ort::Failure& failure) {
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
        ort::SessionEndProfiling(session_.get(), ort::GetAllocatorWithDefaultOptions()).get(), model_.path);
    profile_folder_.reset();
    if (!provider_.is_cuda || runs.empty()) return runs;
    std::vector<std::string>& fallen_back = provider_.fallback_nodes.emplace();
    for (const NodeTime& node : runs.back()) {
      if (node.is_on_cpu) fallen_back.emplace_back(node.name.text());
    }
    return runs;
  }

 private:
  ort::Owned<ort::SessionOptions> settings_for(const SessionOptions& options) const {
    ort::Owned<ort::SessionOptions> settings = ort::CreateSessionOptions();
    ort::SetIntraOpNumThreads(settings.get(), options.threads > 0 ? options.threads : available_cores());
    // Between runs the decoder needs the cores.
    ort::AddSessionConfigEntry(settings.get(), "session.force_spinning_stop", "1");
    if (profile_folder_) ort::EnableProfiling(settings.get(), (*profile_folder_ / "nodes").c_str());
    return settings;
  }

  void try_cuda(const SessionOptions& options) {
    try {
      const ort::Owned<ort::SessionOptions> settings = settings_for(options);
      add_cuda_provider(settings.get(), options);
      ort::Owned<ort::Session> session =
          ort::CreateSession(onnx_environment(), model_.path.c_str(), settings.get());
      device_memory_ =
          ort::CreateMemoryInfo("Cuda", ort::kArenaAllocator, *options.cuda_device, ort::kDefaultMemory);
      on_device_ = find_port_places(session.get(), model_.signature);
      session_ = std::move(session);
      provider_.is_cuda = true;
    } catch (const Error& refusal) {
      provider_.refusal = refusal.what();
    } catch (const ort::Failure& failure) {
      provider_.refusal = cause_of(failure) + '.';
    }
  }

  OwnedValue to_value(const Tensor& tensor, std::size_t input) const {
    const ElementType type = model_.signature.inputs[input].type;
    if (!takes_on_device(input)) return to_host_value(tensor, type, host_memory_.get());
    return wrap(tensor.on_device.value().data, type, tensor.shape,
                static_cast<std::size_t>(count_elements(tensor.shape)), device_memory_.get());
  }

  bool gives_on_device(std::size_t output) const { return on_device_ && on_device_->outputs[output]; }

  // The binding's own SynchronizeInputs and SynchronizeOutputs would wait for the whole device.
  std::vector<Tensor> run_bound(std::span<const Tensor> inputs, const WantedOutputs& wanted,
                                const ort::RunOptions* options) {
    const Signature& signature = model_.signature;
    const ort::Owned<ort::IoBinding> binding = ort::CreateIoBinding(session_.get());
    for (std::size_t i = 0; i < inputs.size(); ++i)
      ort::BindInput(binding.get(), signature.inputs[i].name.c_str(), to_value(inputs[i], i).get());
    for (std::size_t i = 0; i < signature.outputs.size(); ++i)
      ort::BindOutputToDevice(binding.get(), signature.outputs[i].name.c_str(),
                              (gives_on_device(i) ? device_memory_ : host_memory_).get());
    ort::RunWithBinding(session_.get(), options, binding.get());
    std::vector<Tensor> results;
    for (OwnedValue& value : bound_outputs(binding.get())) {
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
  ort::Owned<ort::MemoryInfo> host_memory_ =
      ort::CreateCpuMemoryInfo(ort::kArenaAllocator, ort::kDefaultMemory);
  ort::Owned<ort::MemoryInfo> device_memory_;
  std::optional<PortPlaces> on_device_;
  ort::Owned<ort::Session> session_;
};

}  // namespace

std::shared_ptr<Session> load_session(const ModelFile& model, const SessionOptions& options) {
  return std::make_shared<OnnxSession>(model, options);
}

}  // namespace phaselens
