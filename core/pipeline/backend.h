#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/base/surface.h"
#include "core/ops/preprocess/compute/preprocessor.h"
#include "core/ops/track/compute/point_tracker.h"
#include "core/ops/track/compute/track_settings.h"
#include "core/profile/recorder.h"

namespace phaselens {

// Only named here, so that a change to one operator does not rebuild the rest.
class PictureFilter;
struct FilterJob;
class DepthCompleter;
struct DepthJob;
class SparseConvolver;
struct SparseJob;

struct BackendOptions {
  int threads = 0;  // for CPU operators; 0 is one per core
  bool pinned_staging = true;
  bool blocking_launches = false;
};

// Where another library must queue its work, for it to follow the operators' in order.
struct CudaQueue {
  int device = 0;
  void* stream = nullptr;
};

// An open device and the operators that run on it. It keeps compiled kernels and memory from run to run.
// Calls come from one thread, in this order:
//   begin_run, { send, begin_step, (operators launch), [send the next frame], finish_step }..., end_run
class Backend {
 public:
  virtual ~Backend() = default;

  virtual const DeviceInfo& info() const = 0;

  // Throws Error unless this is a CUDA device.
  virtual NvdecTarget nvdec_target();
  virtual std::optional<CudaQueue> cuda_queue() const { return std::nullopt; }

  virtual void begin_run(Recorder& recorder, const BackendOptions& options) = 0;
  // Waits out whatever is still in flight, also after a failure.
  virtual void end_run() noexcept = 0;

  // Starts copying a frame to the device, on behalf of the recorder's step `step`.
  virtual void send(const Frame& frame, int step, bool with_color) = 0;
  // Makes the frame sent last, if there is a new one, the one that operators work on.
  virtual void begin_step() = 0;
  // Blocks until the operators' results are on the host.
  virtual void finish_step() = 0;

  // Operators are made during a run, and work until it ends.
  virtual std::unique_ptr<PointTracker> make_tracker(const TrackSettings& settings) = 0;
  virtual std::unique_ptr<Preprocessor> make_preprocessor(const PreprocessJob& job) = 0;
  virtual std::unique_ptr<PictureFilter> make_filter(const FilterJob& job) = 0;
  virtual std::unique_ptr<DepthCompleter> make_depth_completer(const DepthJob& job) = 0;
  virtual std::unique_ptr<SparseConvolver> make_sparse_convolver(const SparseJob& job) = 0;
};

// The devices of this machine.
class DeviceCatalog {
 public:
  virtual ~DeviceCatalog() = default;

  // Unavailable ones too, with the reason.
  virtual std::vector<DeviceInfo> list() const = 0;

  // Takes auto, cpu, cuda[:N] or opencl[:N]. A named device never falls back: it throws Error.
  virtual std::unique_ptr<Backend> open(std::string_view name) const = 0;
};

bool is_device_name(std::string_view name);

// The device that a name stands for. Throws Error if there is none, or it is unavailable.
DeviceInfo choose_device(std::string_view name, const std::vector<DeviceInfo>& devices);

// Opens the device inside a setup span.
std::unique_ptr<Backend> open_timed(const DeviceCatalog& catalog, std::string_view name, Recorder& recorder);

}  // namespace phaselens
