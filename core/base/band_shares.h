#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "core/base/thread_pool.h"

namespace phaselens {

// Shares out the rows of a picture so that each thread has nearly the same ones in every pass, and finds them
// in its own cache. Cores that share no cache hand data over more slowly than most passes work on it.
class BandShares {
 public:
  explicit BandShares(ThreadPool& pool) : pool_(pool) { left_.reserve(pool.threads()); }

  // Calls body(thread, begin, end) for bands of whole units that together cover [0, count). Bands start
  // large, since each may redo some rows around it, and end small, since the work may be uneven.
  template <class Body>
  void for_bands(int count, int unit, const Body& body) {
    pool_.for_ranges(deal(count, unit), 1, [&](int thread, int /*end*/) {
      while (const std::optional<Units> band = take(thread))
        body(thread, band->begin * unit, std::min(band->end * unit, count));
    });
  }

 private:
  struct Units {
    int begin = 0;
    int end = 0;

    int count() const { return end - begin; }
  };

  // Gives the number of shares.
  int deal(int count, int unit);
  // From the start of the thread's own share, or else from the end of the largest that is left.
  std::optional<Units> take(int thread);

  ThreadPool& pool_;
  std::mutex mutex_;
  std::vector<Units> left_;
};

}  // namespace phaselens
