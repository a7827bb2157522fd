#include "tests/cuda/standin/fiber.h"

#include <boost/context/protected_fixedsize_stack.hpp>

namespace phaselens::standin {

namespace context = boost::context;

Fiber::Fiber(void (*body)()) {
  context::protected_fixedsize_stack allocator(std::size_t{256} << 10);
  const context::stack_context stack = allocator.allocate();
  stack_bottom_ = static_cast<const char*>(stack.sp) - stack.size;
  stack_size_ = stack.size;
  // Stacks that all start at one place in a page would share a few sets of the cache.
  static std::size_t made = 0;
  const std::size_t offset = made++ % 16 * 256;
  const context::preallocated place(static_cast<char*>(stack.sp) - offset, stack.size - offset, stack);
  context_ = context::fiber(std::allocator_arg, place, allocator, [body](context::fiber&& left) {
    arrive(std::move(left), nullptr);
    body();
    return context::fiber();
  });
}

}  // namespace phaselens::standin
