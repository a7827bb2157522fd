#pragma once

#include <filesystem>
#include <map>
#include <mutex>

#include "core/media/clip.h"
#include "core/ops/track/compute/features/feature_map.h"
#include "core/pipeline/settings.h"

namespace phaselens {

// Features of the frames of the clip that was tracked last, so that a further point needs no backbone. Any
// thread may use it.
class FeatureCache {
 public:
  // All that the features depend on.
  struct Source {
    std::weak_ptr<const Clip> clip;
    std::vector<Settings> upstream;
    std::string device;
    std::vector<std::pair<std::string, std::filesystem::file_time_type>> model_files;

    bool is_same_as(const Source& other) const;
  };

  using Frames = std::map<int, std::shared_ptr<const FeatureMap>>;

  // Gives what it has of the wanted frames. It drops any other source's, and what is over the budget.
  Frames open(const Source& source, FrameRange wanted, std::size_t budget);
  // Makes room only by dropping frames that are not wanted: a sweep would otherwise push out each frame just
  // before the next sweep needs it.
  void add(const Source& source, int frame, std::shared_ptr<const FeatureMap> features);

 private:
  bool make_room(std::size_t bytes);

  std::mutex mutex_;
  Source source_;
  FrameRange wanted_;
  std::size_t budget_ = 0;
  Frames frames_;
};

}  // namespace phaselens
