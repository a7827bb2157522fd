#pragma once

#include <set>

#include "core/pipeline/backend.h"

namespace phaselens {

// The device under test. It notes which kernels are given real work on whatever is opened through it.
class Subject {
 public:
  virtual ~Subject() = default;

  virtual const DeviceInfo& info() const = 0;
  bool has_queues() const { return info().has_queues(); }

  virtual std::unique_ptr<Backend> open_backend() = 0;
  // To compare with.
  virtual std::unique_ptr<Backend> open_cpu_backend() = 0;

  // Since the last call.
  virtual std::set<std::string> take_kernels_run() = 0;
};

}  // namespace phaselens
