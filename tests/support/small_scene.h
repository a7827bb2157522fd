#pragma once

#include "core/media/texture_clip.h"
#include "core/profile/summary.h"
#include "tests/support/networks.h"
#include "tests/support/running.h"

namespace phaselens::test {

// A tiny moving clip with sparse and true depth, and settings under which every operator runs on it quickly.
struct SmallScene {
  static constexpr int kFrames = 7;
  static constexpr Size kSize{64, 48};

  // What a run gave and what it cost.
  struct Result {
    std::vector<Track> tracks;
    std::map<std::string, std::string> files;  // by stage, the bytes of its .npy
    std::vector<StageReport> reports;
    Profile profile;

    int count_spans(std::string_view name) const;
  };

  SmallScene();

  // Each stage is an operator's id, and may be followed by a space and its method.
  Setup setup(const std::string& device, const std::vector<std::string>& stages) const;
  // Has every stage but the tracker write a .npy, unless `outputs` names those that do.
  Result run(const Setup& setup, int repeats = 1, std::optional<std::vector<std::string>> outputs = {});

  TempFolder folder;
  std::shared_ptr<const Clip> clip = open_clip(write_clip(folder / "clip.mp4", {kSize, 0.8F, 0.4F}, kFrames));
  WatchedDevices devices;
  Runner runner{built_in_operators(), devices};
};

}  // namespace phaselens::test
