#pragma once

#include <optional>
#include <span>

#include "core/profile/span.h"

namespace phaselens {

// Finds when the host launched a piece of device work.
class LaunchIndex {
 public:
  explicit LaunchIndex(std::span<const Span> spans);

  std::optional<Nanoseconds> launch_time(const Span& work) const;
  // Whether work with no launch on record was launched before the record begins.
  bool predates_record(const Span& work) const;

 private:
  std::vector<std::pair<std::uint64_t, Nanoseconds>> calls_;  // by correlation
};

}  // namespace phaselens
