#include "app/capture/opencl_queues.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

namespace phaselens::capture {
namespace {

using Properties = std::vector<cl_queue_properties>;

std::mutex mutex;

// The lists that the queues were asked for with, if they were not asked to time. Never destroyed.
std::map<cl_command_queue, Properties>& untimed() {
  static auto* const queues = new std::map<cl_command_queue, Properties>;
  return *queues;
}

cl_command_queue remember(cl_command_queue queue, cl_command_queue_properties flags, Properties asked) {
  const std::scoped_lock lock(mutex);
  // A released queue's address is used again.
  untimed().erase(queue);
  if ((flags & CL_QUEUE_PROFILING_ENABLE) == 0) untimed()[queue] = std::move(asked);
  return queue;
}

}  // namespace

cl_command_queue create_timed_queue(const cl_icd_dispatch& next, cl_context context, cl_device_id device,
                                    cl_command_queue_properties properties, cl_int* error) {
  return remember(next.clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE, error),
                  properties, {});
}

cl_command_queue create_timed_queue_with_properties(const cl_icd_dispatch& next, cl_context context,
                                                    cl_device_id device,
                                                    const cl_queue_properties* properties, cl_int* error) {
  Properties asked;
  Properties timed;
  cl_command_queue_properties flags = 0;
  for (const cl_queue_properties* pair = properties; pair != nullptr && pair[0] != 0; pair += 2) {
    asked.insert(asked.end(), pair, pair + 2);
    if (pair[0] == CL_QUEUE_PROPERTIES) {
      flags = pair[1];
    } else {
      timed.insert(timed.end(), pair, pair + 2);
    }
  }
  if (properties != nullptr) asked.push_back(0);
  timed.insert(timed.end(), {CL_QUEUE_PROPERTIES, flags | CL_QUEUE_PROFILING_ENABLE, 0});
  return remember(next.clCreateCommandQueueWithProperties(context, device, timed.data(), error), flags,
                  std::move(asked));
}

cl_int get_queue_info_as_asked(const cl_icd_dispatch& next, cl_command_queue queue,
                               cl_command_queue_info name, std::size_t size, void* value,
                               std::size_t* size_given) {
  std::optional<Properties> asked;
  {
    const std::scoped_lock lock(mutex);
    if (const auto known = untimed().find(queue); known != untimed().end()) asked = known->second;
  }
  if (asked && name == CL_QUEUE_PROPERTIES_ARRAY) {
    const std::size_t bytes = asked->size() * sizeof(cl_queue_properties);
    if (value != nullptr && size < bytes) return CL_INVALID_VALUE;
    if (value != nullptr) std::ranges::copy(*asked, static_cast<cl_queue_properties*>(value));
    if (size_given != nullptr) *size_given = bytes;
    return CL_SUCCESS;
  }
  const cl_int result = next.clGetCommandQueueInfo(queue, name, size, value, size_given);
  if (asked && name == CL_QUEUE_PROPERTIES && result == CL_SUCCESS && value != nullptr)
    *static_cast<cl_command_queue_properties*>(value) &=
        ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
  return result;
}

}  // namespace phaselens::capture
