#include "core/ops/filter/compute/vertex_table.h"

#include <bit>
#include <utility>

namespace phaselens {
namespace {

constexpr int kPrefetchDistance = 16;

}  // namespace

// A copy of the table's fields, which the compiler can keep in registers.
struct VertexTable::Probe {
  std::uint32_t* slots;
  int count;
  std::uint32_t vertex_bits;
  const LatticeKey* keys;

  std::uint32_t* home(LatticeKey key) const { return slots + portable::first_slot(key, count); }

  // At a free slot, it gives what `on_free(slot, tag)` does; unless that is -1, which looks at the slot
  // again.
  template <class OnFree>
  [[gnu::always_inline]] int search(LatticeKey key, const OnFree& on_free) const {
    const auto tag = static_cast<std::uint32_t>(portable::key_hash(key)) & ~vertex_bits;
    for (std::uint32_t* slot = home(key);;) {
      const std::uint32_t held = std::atomic_ref(*slot).load(std::memory_order_acquire);
      if (held == 0) {
        if (const int vertex = on_free(*slot, tag); vertex >= 0) return vertex;
        continue;
      }
      const std::uint32_t vertex = held ^ tag;
      if (vertex <= vertex_bits && keys[vertex] == key) return static_cast<int>(vertex);
      if (++slot == slots + count) slot = slots;
    }
  }

  int find(LatticeKey key) const {
    return search(key, [](std::uint32_t&, std::uint32_t) { return 0; });
  }

  void claim(LatticeKey key, VertexNumbers& numbers) const {
    search(key, [&](std::uint32_t& slot, std::uint32_t tag) {
      std::uint32_t free = 0;
      return std::atomic_ref(slot).compare_exchange_strong(free, tag | numbers.propose(key)) ? numbers.keep()
                                                                                             : -1;
    });
  }

  // For one thread alone. Gives 0 if the key was new, and is now `vertex`.
  int find_or_add(LatticeKey key, int vertex) const {
    return search(key, [&](std::uint32_t& slot, std::uint32_t tag) {
      slot = tag | vertex;
      return 0;
    });
  }
};

VertexTable::Probe VertexTable::probe() const {
  return {slots_.data(), static_cast<int>(slots_.size()),
          static_cast<std::uint32_t>(std::bit_ceil(vertices_.keys.size()) - 1), vertices_.keys.data()};
}

void VertexTable::reserve(Recorder& recorder) { slots_.reserve(2 * vertices_.keys.size(), recorder); }

void VertexTable::clear(ThreadPool& pool) {
  pool.for_ranges(static_cast<int>(slots_.size()), 1 << 17,
                  [&](int begin, int end) { std::fill(&slots_[begin], &slots_[end], 0); });
}

// Neighbours share most of their corners, so only keys that the run has not just seen go to the table.
void VertexTable::insert(const LatticePlan& plan, const KeyRun<LatticeKey>& run, VertexNumbers& numbers,
                         int* first_corners) {
  constexpr int kSeenBits = 10;
  const Probe table = probe();
  const int count = run.count;
  std::array<LatticeKey, 1 << kSeenBits> seen{};
  std::array<LatticeKey, kRunCorners> fresh;
  int fresh_count = 0;
  for (int corner = 0; corner <= plan.dimensions; ++corner) {
    for (const LatticeKey key : std::span(run.keys[corner].data(), count)) {
      fresh[fresh_count] = key;
      fresh_count += std::exchange(seen[key * 0x9E3779B97F4A7C15UL >> (64 - kSeenBits)], key) != key;
    }
  }
  for (int i = -kPrefetchDistance; i < fresh_count; ++i) {
    __builtin_prefetch(table.home(fresh[std::min(i + kPrefetchDistance, fresh_count - 1)]));
    if (i >= 0) table.claim(fresh[i], numbers);
  }
  for (int i = 0; i < count; ++i) first_corners[i] = table.find(run.keys[0][i]);
}

// Every gap beside a vertex takes a number for now, and those that are met twice keep one.
void VertexTable::bridge(const LatticePlan& plan) {
  const Probe table = probe();
  LatticeKey* const keys = vertices_.keys.data();
  const int end = vertices_.next;
  int next = end;
  std::vector<bool> is_bridge(vertices_.keys.size());
  for (int vertex = 1; vertex < end && next <= vertices_.capacity; ++vertex) {
    for (int way = 0; keys[vertex] != 0 && way < 2 * (plan.dimensions + 1); ++way) {
      const LatticeKey step = portable::key_beside(0, plan.steps[way / 2], way % 2);
      __builtin_prefetch(table.home(keys[std::min(vertex + 2, end - 1)] + step));
      keys[next] = keys[vertex] + step;
      const int found = table.find_or_add(keys[next], next);
      is_bridge[found] = true;
      next += found == 0;
    }
  }
  vertices_.next = next;
  if (vertices_.is_full()) return;

  int kept = end;
  for (int gap = end; gap < next; ++gap) {
    keys[kept] = keys[gap];
    kept += is_bridge[gap];
  }
  vertices_.next = kept;
  std::fill_n(table.slots, table.count, 0);
  for (int vertex = 1; vertex < kept; ++vertex) {
    __builtin_prefetch(table.home(keys[std::min(vertex + kPrefetchDistance, kept - 1)]));
    if (keys[vertex] != 0) table.find_or_add(keys[vertex], vertex);
  }
}

void VertexTable::link(LatticeKey step, int begin, int end, int* after) const {
  const Probe table = probe();
  for (int vertex = begin; vertex < end; ++vertex) {
    __builtin_prefetch(table.home(table.keys[std::min(vertex + kPrefetchDistance, end - 1)] + step));
    after[vertex] = table.find(table.keys[vertex] + step);
  }
}

}  // namespace phaselens
