#include "core/pipeline/cpu_backend.h"

#include <fmt/core.h>

#include <fstream>

#include "core/base/simd.h"
#include "core/base/text.h"
#include "core/ops/depth/compute/depth_completer.h"
#include "core/ops/filter/compute/picture_filter.h"
#include "core/ops/sparse/compute/sparse_convolver.h"
#include "core/ops/track/compute/cpu_tracker.h"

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
  const DeviceInfo& info() const override { return info_; }

  void begin_run(Recorder& recorder, const BackendOptions& options) override {
    recorder_ = &recorder;
    recorder.describe_device(info_, 0);
    const int threads = options.threads > 0 ? options.threads : available_cores();
    if (pool_ && pool_->threads() == threads) return;
    const ScopedSpan span(recorder, {Phase::setup, "device", "start threads"});
    pool_ = std::make_unique<ThreadPool>(threads);
  }

  void end_run() noexcept override { recorder_ = nullptr; }
  void send(const Frame& /*frame*/, int /*step*/, bool /*with_color*/) override {}
  void begin_step() override {}
  void finish_step() override {}

  std::unique_ptr<PointTracker> make_tracker(const TrackSettings& settings) override {
    return make_cpu_tracker(settings, *pool_, *recorder_);
  }

  std::unique_ptr<Preprocessor> make_preprocessor(const PreprocessJob& job) override {
    return make_cpu_preprocessor(job, *pool_, *recorder_);
  }

  std::unique_ptr<PictureFilter> make_filter(const FilterJob& job) override {
    return make_cpu_filter(job, *pool_, *recorder_);
  }

  std::unique_ptr<DepthCompleter> make_depth_completer(const DepthJob& job) override {
    return make_cpu_depth_completer(job, *pool_, *recorder_);
  }

  std::unique_ptr<SparseConvolver> make_sparse_convolver(const SparseJob& job) override {
    return make_cpu_sparse_convolver(job, *pool_, *recorder_);
  }

 private:
  DeviceInfo info_ = cpu_device_info();
  Recorder* recorder_ = nullptr;
  std::unique_ptr<ThreadPool> pool_;
};

}  // namespace

DeviceInfo cpu_device_info() {
  return {.id = "cpu",
          .name = fmt::format("{} ({}, {})", processor_name(), counted(available_cores(), "core"),
                              simd_level_name(simd_level()))};
}

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace phaselens
