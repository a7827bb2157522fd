#pragma once

// What the capture library in a recorded process and the recorder agree on.

#include <array>
#include <atomic>
#include <cstdint>

namespace phaselens::wire {

// Names the folder in which each process makes a file that holds its Ring.
inline constexpr const char* kFolderVariable = "PHASELENS_CAPTURE_FOLDER";
// The folder of .icd files that the program would have used, where ours stands in for it.
inline constexpr const char* kVendorsVariable = "PHASELENS_CAPTURE_VENDORS";

// A stack has a line for each frame, the outermost first: "step (/home/me/infer.py:14)". One that may be the
// user's goes on with a tab and its instruction's first line, first column, last line and end column, which
// are 0 where unknown.
enum class Kind : std::uint8_t {
  python_stack,  // due at `start` and taken at `end`
  range,
  call,  // to a device's runtime
  set_up,
  compile,
  fetch,   // libav reads a packet, or is given one
  frame,   // it hands over a video's frame; `correlation` tells the decoders apart
  decode,  // its other work
  kernel,
  upload,
  download,
  device_copy,
  fill,
  // The rest say something in their text, and take no time.
  attached,  // to that source
  problem,
  input_file,
  seek,
  gpu_name,
  cpu_device_name,
  lost,  // `bytes` events, before they reached the ring
};

// Its text follows it in the ring. Times are nanoseconds of CLOCK_MONOTONIC.
struct Event {
  Kind kind = Kind::call;
  std::uint8_t is_pageable = 0;
  std::uint16_t text_size = 0;
  std::uint32_t thread = 0;  // for a device's work, its stream
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::uint64_t correlation = 0;
  std::int64_t bytes = 0;
  std::uint32_t device = 0;

  bool is_on_device() const { return kind >= Kind::kernel && kind <= Kind::fill; }
};

// Shared memory, so that what a process wrote outlives its crash. When it is full, events are dropped: the
// program never waits for us.
struct Ring {
  static constexpr std::size_t kBytes = 4 << 20;

  std::atomic<std::int32_t> process;  // 0 until it is ready
  // These two count bytes from the beginning, and never wrap.
  std::atomic<std::uint64_t> written;
  std::atomic<std::uint64_t> read;
  std::atomic<std::uint64_t> dropped;
  std::array<char, kBytes> bytes;
};

}  // namespace phaselens::wire
