#pragma once

#include "core/inference/network_host.h"
#include "core/media/clip.h"
#include "core/ops/sparse/compute/sparse_convolver.h"
#include "core/ops/sparse/task/mask_source.h"
#include "core/ops/sparse/task/sparse_params.h"

namespace phaselens {

// What settings come to for one clip, with the files that they name read and checked. Failures throw Error.
class SparseSetup {
 public:
  SparseSetup(SparseParams params, const Clip& clip);

  // Whether every frame carries a tensor or RGB.
  bool has_exact_input() const { return has_exact_input_; }
  const LayerStack& stack() const { return stack_; }

  SparseJob dense_job() const;
  // For masks that the caller gives, new on every frame.
  SparseJob sparse_job(int block) const;

  struct Masked {
    SparseJob job;
    std::unique_ptr<MaskSource> source;  // null for motion
  };
  // With the block and the mask of the settings.
  Masked masked_job(const NetworkHost& networks) const;

 private:
  void require_room(const SparseJob& job) const;

  SparseParams params_;
  const Clip& clip_;
  bool has_exact_input_ = false;
  LayerStack stack_;
};

// "3 channels, 3x3 to 16, 3x3 to 16".
std::string describe_layers(const LayerStack& stack);

}  // namespace phaselens
