#pragma once

#include <cstdint>

namespace phaselens::capture {

// These run no Python and collect no garbage, so the program cannot move on under them, and none of its
// objects is freed on another thread or later than it would be.

// Once Python runs. False if it is older than 3.9.
bool begin_reading_python_stacks();

// With the interpreter's lock held: emits the stack of every other thread. True if one besides the main
// thread has moved since the last time.
bool sample_python_threads(std::int64_t due);

// A launch is too short to be sampled. If this thread holds the interpreter's lock, this now and then emits
// its stack as a sample at that time.
void emit_python_caller(const char* call, std::int64_t time);

}  // namespace phaselens::capture
