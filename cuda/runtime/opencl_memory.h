#pragma once

#include <map>

#include "core/base/device_info.h"
#include "cuda/runtime/opencl_handles.h"

namespace phaselens {

// An OpenCL device's buffers. Drivers back a buffer at its first use, and may abort if they cannot. These are
// backed when they are made, and what does not fit throws Error.
class OpenClMemory {
 public:
  // The context must outlive it.
  OpenClMemory(DeviceInfo info, cl_context context, cl_device_id device);

  cl_mem allocate(std::size_t bytes);
  void release(cl_mem buffer) noexcept { blocks_.erase(buffer); }
  void* allocate_pinned(std::size_t bytes);
  void release_pinned(void* memory) noexcept;

 private:
  struct Block {
    OpenClOwned<cl_mem> buffer;
    std::size_t bytes = 0;
    bool is_on_device = false;
    bool is_on_host = false;
  };

  Block create(std::size_t bytes, bool is_pinned) const;
  std::size_t bytes_held(bool Block::* place) const;
  [[noreturn]] void refuse(std::size_t bytes, std::string_view cause) const;
  void check(cl_int status, std::size_t bytes) const;

  const OpenClApi& cl_ = opencl();
  DeviceInfo info_;
  cl_context context_;
  bool is_cpu_;
  std::size_t largest_buffer_;
  std::size_t total_bytes_;
  // Of its own, so that allocating waits for no other work.
  OpenClOwned<cl_command_queue> queue_;
  std::map<void*, Block> blocks_;  // by handle; or, if pinned, by address
};

}  // namespace phaselens
