#pragma once

#include <memory>
#include <optional>

#include "core/base/thread_pool.h"
#include "core/ops/filter/compute/filter_settings.h"
#include "core/ops/filter/compute/raster.h"
#include "core/pipeline/pipeline_params.h"
#include "core/profile/recorder.h"

namespace phaselens {

// Finite rasters of one size. One in YUV is the step's frame, which a device has already.
struct FilterInput {
  // Its edges are kept. It has one or three channels.
  Raster guide;
  // Without these, the guide itself is filtered. Only the lattice takes other than one or three channels.
  std::optional<Raster> values = {};

  const Raster& filtered() const { return values ? *values : guide; }
};

struct FilterResult {
  Raster pixels;  // without data, unless the job reads it back
  int vertices = 0;
  double energy = 0;  // S'W(1-S), if the job asks for it
};

// It allocates at its first call, and after that only for an input that needs more room.
class PictureFilter {
 public:
  static constexpr std::string_view kOperator = "filter";
  using Job = FilterJob;

  virtual ~PictureFilter() = default;

  // `is_guide_new` is false if the guide has the same pixels as in the call before.
  virtual void launch(const FilterInput& input, bool is_guide_new) = 0;

  // The result just launched, rounded to a picture for a later stage. It has one or three channels.
  virtual Frame hand_on(Handoff handoff) = 0;

  // Of the step that the backend finished last.
  virtual FilterResult result() const = 0;
};

inline RasterLayout result_layout(const FilterJob& job, const FilterInput& input) {
  return plain_layout(input.guide.size(), input.filtered().layout.channels,
                      job.is_rounded ? portable::kPackedBytes : portable::kFloatPlanes);
}

std::unique_ptr<PictureFilter> make_cpu_filter(const FilterJob& job, ThreadPool& pool, Recorder& recorder);

}  // namespace phaselens
