#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace phaselens {

// A run that has not reached its end says so among its caveats, which every report and saved form carries.
// Recordings hold these very words.
inline constexpr std::string_view kFragmentCaveat =
    "This is a fragment: the run did not finish, and its figures cover only what it got through.";

inline bool is_fragment(const std::vector<std::string>& caveats) {
  return std::ranges::count(caveats, kFragmentCaveat) > 0;
}

inline void mark_fragment(std::vector<std::string>& caveats, bool is_one) {
  std::erase(caveats, kFragmentCaveat);
  if (is_one) caveats.emplace(caveats.begin(), kFragmentCaveat);
}

}  // namespace phaselens
