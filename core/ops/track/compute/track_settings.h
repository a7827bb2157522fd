#pragma once

#include "core/pipeline/settings.h"

namespace phaselens {

const StageSpec& track_spec();

enum class TrackMethod : std::uint8_t { robust, fast, opencv, model, features };
inline constexpr std::array kTrackMethodNames{"robust", "fast", "opencv", "model", "features"};

struct TrackSettings {
  TrackMethod method = TrackMethod::robust;
  int chunk = 0;  // points per launch; 0 for all at once
  bool compiles_per_count = false;

  static TrackSettings from(const Settings& settings);

  std::string_view method_name() const { return kTrackMethodNames[static_cast<std::size_t>(method)]; }

  // Calls launch(first, count) for each chunk of `points`.
  template <class Launch>
  void for_each_chunk(int points, const Launch& launch) const {
    const int size = chunk > 0 ? chunk : points;
    for (int first = 0; first < points; first += size)
      launch(first, points - first < size ? points - first : size);
  }
};

}  // namespace phaselens
