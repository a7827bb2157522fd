#include "core/ops/filter/compute/scratch_array.h"

#include <sys/mman.h>

#include <new>

#include "core/base/memory.h"

namespace phaselens {

std::shared_ptr<void> map_zeros(std::size_t bytes, Recorder& recorder) {
  ScopedSpan span(recorder, {Phase::setup, "filter", "allocate"});
  span.set_bytes(bytes);
  if (static_cast<double>(bytes) > usable_memory_bytes()) throw std::bad_alloc();
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  // Tables are read all over, which small pages make slow.
  madvise(start, bytes, MADV_HUGEPAGE);
  return {start, [bytes](void* memory) { munmap(memory, bytes); }};
}

}  // namespace phaselens
