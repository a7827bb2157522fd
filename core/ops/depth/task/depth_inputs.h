#pragma once

#include "core/base/depth_range.h"
#include "core/formats/calibration.h"
#include "core/media/depth_file.h"
#include "core/ops/depth/task/depth_params.h"
#include "core/ops/depth/task/partners.h"

namespace phaselens {

// The depth that goes with one picture.
struct DepthFrame {
  Partner source;
  DepthMap sparse;
  DepthMap truth = {};  // may be empty
  // Of the sparse map, once DepthQueue has been through it.
  DepthRange range = {};
  std::optional<PackedSamples> packed = {};

  SparseDepth samples() const { return {sparse.metres, packed ? &*packed : nullptr}; }
};

// The files that the settings name, frame by frame. Failures throw Error, naming the file and the cause.
class DepthInputs {
 public:
  // Checks that every frame of the range has its files.
  DepthInputs(const DepthParams& params, const Clip& clip, FrameRange frames);

  // As stored, before any thinning.
  DepthMap read_sparse(int frame, Size picture) const;
  DepthFrame read(int frame, Size picture) const;
  // Empty if there is none.
  std::string calibration_of(int frame) const;
  // Without calibration, a focal length of 0.8 of the longer side.
  Intrinsics intrinsics(int frame, Size picture) const;

  Partner sparse_of(int frame) const { return sparse_.of(frame); }
  std::vector<std::string> files() const;
  std::vector<std::string> left_over() const { return sparse_.left_over(); }

 private:
  DepthMap read_map(const Partners& files, double scale, int frame, Size picture) const;
  int camera(int frame) const;

  DepthParams params_;
  const ClipInfo& clip_;
  Partners sparse_;
  std::optional<Partners> truth_;
  std::optional<Partners> calibrations_;  // where each frame has its own
};

}  // namespace phaselens
