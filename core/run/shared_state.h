#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

namespace phaselens {

// What an operator's tasks pass from one run to another, such as a whole clip's verdict to a preview. It
// holds one object of each type, which must guard itself against other threads.
class SharedState {
 public:
  template <class State>
  State& get() {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<void>& state = states_[typeid(State)];
    if (!state) state = std::make_shared<State>();
    return *static_cast<State*>(state.get());
  }

 private:
  std::mutex mutex_;
  std::map<std::type_index, std::shared_ptr<void>> states_;
};

}  // namespace phaselens
