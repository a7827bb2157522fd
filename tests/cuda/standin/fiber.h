#pragma once

#include <boost/context/fiber.hpp>

namespace phaselens::standin {

// A stack of its own for one GPU thread, which AddressSanitizer is told about. It is never destroyed.
class Fiber {
 public:
  // `body` must not return.
  explicit Fiber(void (*body)());

  // From outside: runs the body until it yields.
  void resume();
  // From the body.
  void yield();

 private:
  struct Stack {
    const void* bottom = nullptr;
    std::size_t size = 0;
  };

  static void* begin_switch(const Stack& to);
  static Stack end_switch(void* fake_stack);

  boost::context::fiber inside_;
  boost::context::fiber outside_;
  Stack own_stack_;
  Stack outer_stack_;
};

}  // namespace phaselens::standin
