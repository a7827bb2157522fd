#pragma once

#include <atomic>

#include "core/ops/filter/compute/lattice_plan.h"
#include "core/ops/filter/compute/scratch_array.h"

namespace phaselens {

// The key of each vertex, by its number. A number that no vertex took has key 0.
struct VertexKeys {
  ScratchArray<LatticeKey> keys;
  // A build that passes this stops, and starts again with more. `keys` has room for it to stop in.
  int capacity = 0;
  std::atomic<int> next = 1;
  std::atomic<int> unused = 0;

  bool is_full() const { return next.load(std::memory_order_relaxed) > capacity; }
};

// One thread's numbers for new vertices. It takes them in blocks, so that threads seldom meet.
class VertexNumbers {
 public:
  static constexpr int kBlock = 512;

  explicit VertexNumbers(VertexKeys& all) : all_(all) {}
  VertexNumbers(const VertexNumbers&) = delete;
  VertexNumbers& operator=(const VertexNumbers&) = delete;

  ~VertexNumbers() {
    if (int last_end = end_; all_.next.compare_exchange_strong(last_end, next_)) return;
    std::fill(&all_.keys[next_], &all_.keys[end_], 0);
    all_.unused += end_ - next_;
  }

  // Another thread may add the same key first, so the number stays free until it is kept.
  int propose(LatticeKey key) {
    if (next_ == end_) {
      next_ = all_.next.fetch_add(kBlock);
      end_ = next_ + kBlock;
    }
    all_.keys[next_] = key;
    return next_;
  }

  int keep() { return next_++; }

 private:
  VertexKeys& all_;
  int next_ = 0;
  int end_ = 0;
};

}  // namespace phaselens
