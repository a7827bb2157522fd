#pragma once

#include "app/capture/opencl_commands.h"

namespace phaselens::capture {

// Every queue is made to time its commands. A program that did not ask for that is not told.

cl_command_queue create_timed_queue(const cl_icd_dispatch& next, cl_context context, cl_device_id device,
                                    cl_command_queue_properties properties, cl_int* error);
cl_command_queue create_timed_queue_with_properties(const cl_icd_dispatch& next, cl_context context,
                                                    cl_device_id device,
                                                    const cl_queue_properties* properties, cl_int* error);
cl_int get_queue_info_as_asked(const cl_icd_dispatch& next, cl_command_queue queue,
                               cl_command_queue_info name, std::size_t size, void* value,
                               std::size_t* size_given);

}  // namespace phaselens::capture
