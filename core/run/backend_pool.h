#pragma once

#include <map>
#include <mutex>

#include "core/pipeline/backend.h"

namespace phaselens {

// Devices that stay open between runs, with their compiled kernels and their memory. Any thread may use it.
class BackendPool {
 public:
  explicit BackendPool(const DeviceCatalog& catalog) : catalog_(catalog) {}

  // One that is open and idle, or else a new one, opened inside a setup span.
  std::unique_ptr<Backend> take(const std::string& name, Recorder& recorder);
  // One that has failed is not given back, so that it is opened afresh.
  void give_back(std::unique_ptr<Backend> backend);
  // The next run on it starts cold.
  void close(const std::string& name);

 private:
  std::unique_ptr<Backend> take_idle(const std::string& name);

  const DeviceCatalog& catalog_;
  std::mutex mutex_;
  std::map<std::string, std::string> ids_;  // of the names that have been asked for
  std::map<std::string, std::unique_ptr<Backend>> idle_;
};

}  // namespace phaselens
