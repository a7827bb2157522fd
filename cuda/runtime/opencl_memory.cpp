#include "cuda/runtime/opencl_memory.h"

#include <fmt/core.h>

#include <cstring>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"

namespace phaselens {
namespace {

// Left over for what a driver allocates, unchecked, with every command.
constexpr std::size_t kSpareAddressSpace = std::size_t{64} << 20;

std::string size_of(std::size_t bytes) { return format_bytes(static_cast<double>(bytes)); }

}  // namespace

OpenClMemory::OpenClMemory(DeviceInfo info, cl_context context, cl_device_id device)
    : info_(std::move(info)),
      context_(context),
      is_cpu_((opencl_property<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0),
      largest_buffer_(opencl_property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)),
      total_bytes_(opencl_property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE)) {
  cl_int status = CL_SUCCESS;
  queue_.reset(cl_.clCreateCommandQueue(context, device, 0, &status));
  check_opencl(status, info_, "create a queue");
}

void OpenClMemory::refuse(std::size_t bytes, std::string_view cause) const {
  throw Error(fmt::format("{} ({}) could not allocate {}: {}. Use a smaller input or choose another device.",
                          info_.id, info_.name, size_of(bytes), cause));
}

void OpenClMemory::check(cl_int status, std::size_t bytes) const {
  if (status != CL_SUCCESS) refuse(bytes, describe_opencl_status(status));
}

std::size_t OpenClMemory::bytes_held(bool Block::* place) const {
  std::size_t bytes = 0;
  for (const auto& [key, block] : blocks_) bytes += block.*place ? block.bytes : 0;
  return bytes;
}

OpenClMemory::Block OpenClMemory::create(std::size_t bytes, bool is_pinned) const {
  Block block{nullptr, bytes, is_cpu_ || !is_pinned, is_cpu_ || is_pinned};
  if (bytes > largest_buffer_)
    refuse(bytes, fmt::format("its largest buffer is {}", size_of(largest_buffer_)));
  if (const std::size_t held = bytes_held(&Block::is_on_device);
      block.is_on_device && held + bytes > total_bytes_)
    refuse(bytes,
           fmt::format("out of device memory, with {} of {} in use", size_of(held), size_of(total_bytes_)));
  if (block.is_on_host && static_cast<double>(bytes_held(&Block::is_on_host) + bytes) > usable_memory_bytes())
    refuse(bytes, fmt::format("out of memory, of which this process may use {}",
                              format_bytes(usable_memory_bytes())));
  if (!has_address_space((block.is_on_host ? bytes : 0) + kSpareAddressSpace)) refuse(bytes, kNoAddressSpace);

  // With this flag PoCL allocates at once, where it can report a failure.
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (block.is_on_host ? CL_MEM_ALLOC_HOST_PTR : 0);
  cl_int status = CL_SUCCESS;
  block.buffer.reset(cl_.clCreateBuffer(context_, flags, bytes, nullptr, &status));
  check(status, bytes);
  return block;
}

cl_mem OpenClMemory::allocate(std::size_t bytes) {
  Block block = create(bytes, false);
  cl_mem buffer = block.buffer.get();
  const cl_ulong zeros = 0;
  const std::size_t pattern = bytes % sizeof zeros == 0 ? sizeof zeros : 1;
  cl_event filled = nullptr;
  check(cl_.clEnqueueFillBuffer(queue_.get(), buffer, &zeros, pattern, 0, bytes, 0, nullptr, &filled), bytes);
  const OpenClOwned<cl_event> owned(filled);
  // All that is left to fail is finding the memory.
  if (cl_.clWaitForEvents(1, &filled) != CL_SUCCESS) check(CL_MEM_OBJECT_ALLOCATION_FAILURE, bytes);
  blocks_.emplace(buffer, std::move(block));
  return buffer;
}

// A mapped host buffer is the portable way to pinned memory.
void* OpenClMemory::allocate_pinned(std::size_t bytes) {
  Block block = create(bytes, true);
  cl_int status = CL_SUCCESS;
  void* memory = cl_.clEnqueueMapBuffer(queue_.get(), block.buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                        0, bytes, 0, nullptr, nullptr, &status);
  check(status, bytes);
  std::memset(memory, 0, bytes);
  blocks_.emplace(memory, std::move(block));
  return memory;
}

void OpenClMemory::release_pinned(void* memory) noexcept {
  const auto block = blocks_.find(memory);
  cl_.clEnqueueUnmapMemObject(queue_.get(), block->second.buffer.get(), memory, 0, nullptr, nullptr);
  cl_.clFinish(queue_.get());
  blocks_.erase(block);
}

}  // namespace phaselens
