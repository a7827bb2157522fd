#pragma once

#include <boost/context/fiber.hpp>

#include "tests/cuda/standin/sanitizer.h"

#if STANDIN_HAS_ASAN
#include <sanitizer/common_interface_defs.h>
#endif

namespace phaselens::standin {

// A stack for one GPU thread. AddressSanitizer is told of each switch.
class Fiber {
 public:
  // The caller's own stack, to come back to.
  Fiber() = default;
  // `body` must not return, and the fiber must never be destroyed.
  explicit Fiber(void (*body)());

  // From this fiber. Inlined, since the processor mispredicts each return that follows a switch.
  [[gnu::always_inline]] void switch_to(Fiber& next) {
    if (&next == this) return;
    leaving_ = this;
    void* fake_stack = nullptr;
#if STANDIN_HAS_ASAN
    __sanitizer_start_switch_fiber(&fake_stack, next.stack_bottom_, next.stack_size_);
#endif
    arrive(std::move(next.context_).resume(), fake_stack);
  }

 private:
  static void arrive(boost::context::fiber&& left, [[maybe_unused]] void* fake_stack) {
#if STANDIN_HAS_ASAN
    __sanitizer_finish_switch_fiber(fake_stack, &leaving_->stack_bottom_, &leaving_->stack_size_);
#endif
    leaving_->context_.swap(left);
  }

  static inline Fiber* leaving_ = nullptr;
  boost::context::fiber context_;
  const void* stack_bottom_ = nullptr;
  std::size_t stack_size_ = 0;
};

}  // namespace phaselens::standin
