#include "core/run/backend_pool.h"

namespace phaselens {

std::unique_ptr<Backend> BackendPool::take_idle(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto id = ids_.find(name);
  auto idle = idle_.extract(id != ids_.end() ? id->second : name);
  return idle ? std::move(idle.mapped()) : nullptr;
}

std::unique_ptr<Backend> BackendPool::take(const std::string& name, Recorder& recorder) {
  if (std::unique_ptr<Backend> idle = take_idle(name)) return idle;
  std::unique_ptr<Backend> opened = open_timed(catalog_, name, recorder);
  const std::scoped_lock lock(mutex_);
  ids_[name] = opened->info().id;
  return opened;
}

void BackendPool::give_back(std::unique_ptr<Backend> backend) {
  const std::string id = backend->info().id;
  const std::scoped_lock lock(mutex_);
  idle_.try_emplace(id, std::move(backend));
}

void BackendPool::close(const std::string& name) { take_idle(name); }

}  // namespace phaselens
