#include "core/base/zero_pages.h"

#include <sys/mman.h>

#include <new>

namespace phaselens {

std::shared_ptr<void> map_zero_pages(std::size_t bytes) {
  // Huge pages fault in far sooner, and tables, tiles and strips touch more small ones than the processor
  // keeps addresses for. They need whole, aligned room.
  constexpr std::size_t kHugePage = 2 << 20;
  const bool is_large = bytes > kHugePage / 4;
  const std::size_t used = is_large ? (bytes + kHugePage - 1) / kHugePage * kHugePage : bytes;
  const std::size_t mapped = is_large ? used + kHugePage : used;
  void* const mapping = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  void* start = mapping;
  if (std::size_t room = mapped; is_large)
    madvise(std::align(kHugePage, used, start, room), used, MADV_HUGEPAGE);
  return {start, [mapping, mapped](void*) { munmap(mapping, mapped); }};
}

}  // namespace phaselens
