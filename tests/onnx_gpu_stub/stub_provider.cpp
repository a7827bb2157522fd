#include "tests/onnx_gpu_stub/stub_provider.h"

#include <cstring>
#include <functional>
#include <map>

namespace phaselens::standin {
namespace {

const OrtMemoryInfo* host_memory() {
  static const auto& memory = *new Ort::MemoryInfo("Cpu", OrtArenaAllocator, 0, OrtMemTypeDefault);
  return memory;
}

bool is_on_device(const OrtMemoryInfo* memory) {
  return Ort::ConstMemoryInfo(memory).GetAllocatorName() == "Cuda";
}

// As the real arena does, it hands a freed block out again without waiting for the stream.
class Arena : public OrtAllocator {
 public:
  Arena() : OrtAllocator{} {
    version = ORT_API_VERSION;
    Alloc = [](OrtAllocator* self, std::size_t bytes) { return static_cast<Arena*>(self)->take(bytes); };
    Free = [](OrtAllocator* self, void* block) { static_cast<Arena*>(self)->give_back(block); };
    Info = [](const OrtAllocator*) { return device_memory(); };
  }

 private:
  void* take(std::size_t bytes) {
    if (const auto idle = idle_.extract(bytes)) return idle.mapped();
    void* block = nullptr;
    check(cudaMalloc(&block, bytes));
    sizes_[block] = bytes;
    return block;
  }

  void give_back(void* block) {
    if (block != nullptr) idle_.emplace(sizes_.at(block), block);
  }

  std::map<void*, std::size_t> sizes_;
  std::multimap<std::size_t, void*> idle_;
};

std::vector<Ort::Value> run_on_cpu(OrtSession* session, const OrtRunOptions* options,
                                   std::vector<Binding::Input>& inputs,
                                   const std::vector<std::string>& output_names) {
  std::vector<const char*> names;
  std::vector<Ort::Value> values;
  for (Binding::Input& input : inputs) {
    names.push_back(input.name.c_str());
    values.push_back(Ort::Value::CreateTensor(host_memory(), input.on_host.data(), input.on_host.size(),
                                              input.shape.data(), input.shape.size(), input.type));
  }
  for (const std::string& name : output_names) names.push_back(name.c_str());
  const std::vector<const OrtValue*> feeds(values.begin(), values.end());
  std::vector<OrtValue*> outputs(output_names.size());
  Ort::ThrowOnError(Ort::GetApi().Run(session, options, names.data(), feeds.data(), feeds.size(),
                                      names.data() + feeds.size(), outputs.size(), outputs.data()));
  return {outputs.begin(), outputs.end()};
}

void enqueue(cudaStream_t stream, std::function<void()> work) {
  using Work = std::function<void()>;
  const auto run = [](void* queued) { (*std::unique_ptr<Work>(static_cast<Work*>(queued)))(); };
  check(cudaLaunchHostFunc(stream, run, new Work(std::move(work))));
}

}  // namespace

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

const OrtMemoryInfo* device_memory() {
  static const auto& memory = *new Ort::MemoryInfo("Cuda", OrtDeviceAllocator, 0, OrtMemTypeDefault);
  return memory;
}

const OrtMemoryInfo* memory_for_input(std::string_view name) {
  return name.ends_with("_on_host") ? host_memory() : device_memory();
}

void bind_input(Binding& binding, const char* name, Ort::ConstValue value) {
  const bool is_there = is_on_device(value.GetTensorMemoryInfo());
  if (is_there != is_on_device(memory_for_input(name)))
    throw std::runtime_error(std::string(name) + " would be copied outside the stream");
  const auto facts = value.GetTensorTypeAndShapeInfo();
  Binding::Input input{name, facts.GetElementType(), facts.GetShape(), nullptr,
                       std::vector<std::byte>(value.GetTensorSizeInBytes())};
  if (is_there) {
    input.on_device = value.GetTensorRawData();
  } else {
    std::copy_n(static_cast<const std::byte*>(value.GetTensorRawData()), input.on_host.size(),
                input.on_host.data());
  }
  binding.inputs.push_back(std::move(input));
}

void bind_output(Binding& binding, const char* name, Ort::ConstMemoryInfo memory) {
  if (!is_on_device(memory)) throw std::runtime_error(std::string(name) + " would be downloaded unseen");
  binding.output_names.emplace_back(name);
}

void launch(OrtSession* session, const OrtRunOptions* options, cudaStream_t stream, Binding& binding) {
  static auto& arena = *new Arena;
  for (const Binding::Input& input : binding.inputs) {
    // The stand-in refuses this copy unless all of it is in device memory.
    if (void* elements = const_cast<void*>(input.on_device))
      check(cudaMemcpyAsync(elements, elements, input.on_host.size(), cudaMemcpyDeviceToDevice, stream));
  }
  // A run on zeros tells the outputs' shapes.
  std::vector<void*> targets;
  for (const Ort::Value& sample : run_on_cpu(session, options, binding.inputs, binding.output_names)) {
    const auto facts = sample.GetTensorTypeAndShapeInfo();
    const std::vector<std::int64_t> shape = facts.GetShape();
    binding.outputs.push_back(
        Ort::Value::CreateTensor(&arena, shape.data(), shape.size(), facts.GetElementType()));
    targets.push_back(binding.outputs.back().GetTensorMutableRawData());
  }
  enqueue(stream, [session, inputs = binding.inputs, names = binding.output_names, targets]() mutable {
    for (Binding::Input& input : inputs) {
      if (input.on_device != nullptr)
        std::memcpy(input.on_host.data(), input.on_device, input.on_host.size());
    }
    const std::vector<Ort::Value> outputs = run_on_cpu(session, nullptr, inputs, names);
    for (std::size_t i = 0; i < outputs.size(); ++i)
      std::memcpy(targets[i], outputs[i].GetTensorRawData(), outputs[i].GetTensorSizeInBytes());
  });
}

}  // namespace phaselens::standin
