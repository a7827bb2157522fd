#pragma once

#include "core/inference/tensor.h"
#include "core/pipeline/cuda_queue.h"
#include "core/profile/recorder.h"

namespace phaselens {

// Starts copying its values to the device, through pinned memory and in the port's type. The result holds
// buffers of the queue.
Tensor upload_tensor(CudaQueue& queue, Recorder& recorder, const Tensor& tensor, const Port& port);

struct Download {
  Tensor* tensor = nullptr;
  std::string_view name;
};

// Gives values to those that are only on the device. It waits for the queue once, even if there are none.
void download_and_wait(CudaQueue& queue, std::span<const Download> downloads);

}  // namespace phaselens
