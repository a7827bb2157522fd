#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "core/base/progress.h"
#include "core/sample/scene.h"

namespace phaselens {

struct SampleOptions {
  SceneSettings scene = {};
  int queries = 24;
  bool with_depth = true;
  std::stop_token stop = {};
  std::function<void(int done, int total)> on_progress = {};
};

// The files of a sample folder.
struct SampleFiles {
  explicit SampleFiles(const std::string& folder);

  std::string video;
  std::string queries;
  std::string truth;
  std::string sparse_depth;  // folders of 16-bit PNGs, 256 units to the metre
  std::string true_depth;
};

// Renders the scene and writes its files. The video comes last, so the folder is complete once it exists.
// An earlier sample is replaced. Throws Error if any other file would be, or one that has been edited since.
SampleFiles write_sample(const std::string& folder, const SampleOptions& options);
// Only the depth, of the default scene. It replaces what is there.
void write_sample_depth(const std::string& folder, const Progress& progress);

}  // namespace phaselens
