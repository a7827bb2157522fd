#include "core/base/aligned_floats.h"

#include <sys/mman.h>

#include <cstring>
#include <new>

namespace phaselens {

AlignedFloats::AlignedFloats(std::size_t count, bool is_paged_in) {
  const std::size_t bytes = count * sizeof(float);
  if (bytes == 0) return;
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  floats_ = {static_cast<float*>(start), Unmap{bytes}};
  // A tile or a strip touches a page for each row, far more than the processor keeps addresses for.
  madvise(start, bytes, MADV_HUGEPAGE);
  if (is_paged_in) std::memset(start, 0, bytes);
}

void AlignedFloats::Unmap::operator()(float* floats) const { munmap(floats, bytes); }

}  // namespace phaselens
