#pragma once

#include <functional>
#include <memory>

#include "core/profile/label.h"

namespace phaselens {

// Memory from a backend's pool. Its address is the device's or, if pinned, the host's.
class QueueBuffer {
 public:
  virtual ~QueueBuffer() = default;

  virtual void* address() const = 0;
  virtual std::size_t size() const = 0;
};

// A CUDA backend's compute stream, for another library to work in. That work then follows the operators' in
// order, and is timed as theirs is. Failures throw Error. Buffers must be let go of when the run ends.
class CudaQueue {
 public:
  virtual ~CudaQueue() = default;

  virtual int device() const = 0;
  // A cudaStream_t, which lasts as long as the backend.
  virtual void* stream() const = 0;

  virtual std::unique_ptr<QueueBuffer> acquire_device(std::size_t bytes) = 0;
  virtual std::unique_ptr<QueueBuffer> acquire_pinned(std::size_t bytes) = 0;

  // These start their work and return.
  virtual void upload(const QueueBuffer& to, const QueueBuffer& from, std::size_t bytes, Label stage,
                      Label name) = 0;
  // `from` is any device memory, such as the other library's.
  virtual void download(const QueueBuffer& to, const void* from, std::size_t bytes, Label stage,
                        Label name) = 0;
  // `launch` puts kernels into the stream. Together they become one launch span and one kernel span.
  virtual void enqueue(Label stage, Label name, const std::function<void()>& launch) = 0;

  // Blocks until the stream is empty.
  virtual void wait() = 0;
};

}  // namespace phaselens
