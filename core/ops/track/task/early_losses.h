#pragma once

#include <span>

#include "core/base/tracks.h"

namespace phaselens {

// Notices when most points are lost soon after their queries, as they are on subjects that deform.
class EarlyLosses {
 public:
  // The queries must outlive it.
  EarlyLosses(std::span<const Query> queries, Size picture)
      : queries_(queries), picture_(picture), counts_(queries.size()) {}

  void add(int query, int frame, const TrackSample& sample);

  // Empty unless most were lost.
  std::string warning() const;

 private:
  struct Count {
    int samples = 0;
    int lost = 0;
  };

  std::span<const Query> queries_;
  Size picture_;
  std::vector<Count> counts_;
};

// Whether a message is that warning.
bool tells_of_early_losses(std::string_view message);

}  // namespace phaselens
