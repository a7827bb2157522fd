#include "tests/cuda/standin/fiber.h"

#include <boost/context/protected_fixedsize_stack.hpp>

#include "tests/cuda/standin/sanitizer.h"

#if STANDIN_HAS_ASAN
#include <sanitizer/common_interface_defs.h>
#endif

namespace phaselens::standin {

namespace context = boost::context;

Fiber::Fiber(void (*body)()) {
  context::protected_fixedsize_stack allocator(std::size_t{256} << 10);
  const context::stack_context stack = allocator.allocate();
  own_stack_ = {static_cast<const char*>(stack.sp) - stack.size, stack.size};
  inside_ = context::fiber(std::allocator_arg, context::preallocated(stack.sp, stack.size, stack), allocator,
                           [this, body](context::fiber&& caller) {
                             outer_stack_ = end_switch(nullptr);
                             outside_ = std::move(caller);
                             body();
                             return std::move(outside_);
                           });
}

void Fiber::resume() {
  void* fake_stack = begin_switch(own_stack_);
  inside_ = std::move(inside_).resume();
  end_switch(fake_stack);
}

void Fiber::yield() {
  void* fake_stack = begin_switch(outer_stack_);
  outside_ = std::move(outside_).resume();
  outer_stack_ = end_switch(fake_stack);
}

void* Fiber::begin_switch([[maybe_unused]] const Stack& to) {
  void* fake_stack = nullptr;
#if STANDIN_HAS_ASAN
  __sanitizer_start_switch_fiber(&fake_stack, to.bottom, to.size);
#endif
  return fake_stack;
}

Fiber::Stack Fiber::end_switch([[maybe_unused]] void* fake_stack) {
  Stack from;
#if STANDIN_HAS_ASAN
  __sanitizer_finish_switch_fiber(fake_stack, &from.bottom, &from.size);
#endif
  return from;
}

}  // namespace phaselens::standin
