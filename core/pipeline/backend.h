#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/base/surface.h"
#include "core/pipeline/method_registry.h"
#include "core/pipeline/pipeline_params.h"

namespace phaselens {

class CudaQueue;

// An open device. It keeps compiled kernels and memory from run to run. Calls come from one thread:
//   begin_run, { send, begin_step, (operators launch), end_step, [send the next frame], finish_step }...,
//   end_run
// With several frames in flight, so many steps may have ended and not be finished.
class Backend {
 public:
  // Copies a frame into the memory that it will be uploaded from, for the given step. False if it has not.
  using Stager = std::function<bool(const Frame& frame, int step)>;

  // The registry must outlive it.
  explicit Backend(const MethodRegistry& methods) : methods_(methods) {}
  virtual ~Backend() = default;

  virtual const DeviceInfo& info() const = 0;

  // Throws Error unless this is a CUDA device.
  virtual NvdecTarget nvdec_target();
  // Null unless this is a CUDA device.
  virtual CudaQueue* cuda_queue() { return nullptr; }

  // In bytes a second, of a kernel that only copies; 0 unless this is a GPU. Only between runs.
  virtual double memory_rate() { return 0; }

  virtual void begin_run(Recorder& recorder, const PipelineParams& params) = 0;
  // Waits out whatever is still in flight, also after a failure.
  virtual void end_run() noexcept = 0;

  // Operators are made during a run, and work until it ends. They read the frames of the chosen channel.
  template <class Interface>
  std::unique_ptr<Interface> make(const typename Interface::Job& job) {
    return methods_.make<Interface>(job, method_context());
  }
  // Channel 0 carries the source's frames, and each other one the pictures that some stage makes.
  virtual void choose_channel(int /*channel*/) {}

  // Starts copying a frame of the source to the device, on behalf of the recorder's step `step`.
  virtual void send(const Frame& /*frame*/, int /*step*/, bool /*with_color*/, bool /*is_staged*/) {}
  // For the frames after the one sent last; empty if nothing needs staging. Another thread may call it, once
  // for each frame, and only when the frame before has been taken for sending.
  virtual Stager make_stager(bool /*with_color*/) { return {}; }
  // Makes a stage's picture the current one of another channel.
  virtual void hand_on(int /*channel*/, const Frame& /*picture*/, bool /*with_color*/) {}

  // Makes the frame sent last, if there is a new one, the one that operators work on.
  virtual void begin_step() {}
  virtual void end_step() {}
  // Blocks until the results of the oldest unfinished step are on the host.
  virtual void finish_step() {}
  // Blocks until all that has been launched is done, for a stage that must go on from there on the host.
  virtual void synchronize() {}

  // Marks a stretch of the driving thread for another profiler.
  virtual void push_range(Label /*name*/) {}
  virtual void pop_range() {}

 private:
  virtual const MethodContext& method_context() = 0;

  const MethodRegistry& methods_;
};

// The devices of this machine.
class DeviceCatalog {
 public:
  virtual ~DeviceCatalog() = default;

  virtual const MethodRegistry& methods() const = 0;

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
