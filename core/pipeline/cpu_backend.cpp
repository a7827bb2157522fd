#include "core/pipeline/cpu_backend.h"

#include <fmt/core.h>

#include <fstream>

#include "core/base/simd.h"
#include "core/base/text.h"

namespace phaselens {
namespace {

std::string processor_name() {
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return "CPU";
}

// Operators run inside their launch call and read frames where they lie, so steps need no work here.
class CpuBackend final : public Backend {
 public:
  using Backend::Backend;

  const DeviceInfo& info() const override { return info_; }

  void begin_run(Recorder& recorder, const PipelineParams& params) override {
    recorder.describe_device(info_, 0);
    const int threads = params.threads > 0 ? params.threads : available_cores();
    if (!pool_ || pool_->threads() != threads) {
      const ScopedSpan span(recorder, {Phase::setup, "device", "start threads"});
      pool_ = std::make_unique<ThreadPool>(threads);
    }
    context_.emplace(*pool_, recorder);
  }

  void end_run() noexcept override { context_.reset(); }

 private:
  const MethodContext& method_context() override { return *context_; }

  DeviceInfo info_ = cpu_device_info();
  std::unique_ptr<ThreadPool> pool_;
  std::optional<CpuContext> context_;
};

}  // namespace

DeviceInfo cpu_device_info() {
  return {.id = "cpu",
          .name = fmt::format("{} ({}, {})", processor_name(), counted(available_cores(), "core"),
                              simd_level_name(simd_level()))};
}

std::unique_ptr<Backend> make_cpu_backend(const MethodRegistry& methods) {
  return std::make_unique<CpuBackend>(methods);
}

}  // namespace phaselens
