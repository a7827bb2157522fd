#include "core/ops/filter/compute/scratch_array.h"

#include <sys/mman.h>

#include <new>

#include "core/base/memory.h"
#include "core/base/zero_pages.h"

namespace phaselens {

std::shared_ptr<void> map_zeros(std::size_t bytes, Recorder& recorder) {
  ScopedSpan span(recorder, {Phase::setup, "filter", "allocate"});
  span.set_bytes(bytes);
  if (static_cast<double>(bytes) > usable_memory_bytes()) throw std::bad_alloc();
  return map_zero_pages(bytes);
}

void drop_pages(void* memory, std::size_t bytes) { madvise(memory, bytes, MADV_DONTNEED); }

}  // namespace phaselens
