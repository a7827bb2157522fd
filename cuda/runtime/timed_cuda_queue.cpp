#include "cuda/runtime/timed_cuda_queue.h"

namespace phaselens {
namespace {

struct PooledBuffer final : QueueBuffer {
  explicit PooledBuffer(Buffer borrowed) : buffer(std::move(borrowed)) {}

  void* address() const override { return buffer.host<void>(); }
  std::size_t size() const override { return buffer.size(); }

  Buffer buffer;
};

const Buffer& pooled(const QueueBuffer& buffer) { return static_cast<const PooledBuffer&>(buffer).buffer; }

class TimedCudaQueue final : public CudaQueue {
 public:
  TimedCudaQueue(TimedDevice& device, void* stream) : device_(device), stream_(stream) {}

  int device() const override { return device_.info().index(); }
  void* stream() const override { return stream_; }

  std::unique_ptr<QueueBuffer> acquire_device(std::size_t bytes) override {
    return std::make_unique<PooledBuffer>(device_.acquire(MemoryKind::device, bytes));
  }
  std::unique_ptr<QueueBuffer> acquire_pinned(std::size_t bytes) override {
    return std::make_unique<PooledBuffer>(device_.acquire(MemoryKind::pinned, bytes));
  }

  void upload(const QueueBuffer& to, const QueueBuffer& from, std::size_t bytes, Label stage,
              Label name) override {
    device_.upload(pooled(to), pooled(from), bytes, stage, name);
  }
  void download(const QueueBuffer& to, const void* from, std::size_t bytes, Label stage,
                Label name) override {
    device_.download(pooled(to), DeviceMemory{const_cast<void*>(from)}, bytes, stage, name);
  }
  void enqueue(Label stage, Label name, const std::function<void()>& launch) override {
    device_.enqueue(stage, name, launch);
  }

  void wait() override { device_.synchronize(); }

 private:
  TimedDevice& device_;
  void* stream_;
};

}  // namespace

std::unique_ptr<CudaQueue> make_timed_cuda_queue(TimedDevice& device, void* cuda_stream) {
  return std::make_unique<TimedCudaQueue>(device, cuda_stream);
}

}  // namespace phaselens
