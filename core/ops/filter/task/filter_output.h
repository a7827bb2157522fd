#pragma once

#include "core/ops/filter/compute/raster.h"
#include "core/run/operator.h"

namespace phaselens {

// Where filtered frames go, in order and once each. Nothing appears until it is committed.
class FilterOutput {
 public:
  virtual ~FilterOutput() = default;

  // Otherwise it takes packed bytes of one or three channels.
  virtual bool takes_floats() const { return false; }
  virtual void write(int frame, const Raster& pixels) = 0;
  virtual void commit() = 0;
};

// Picks the format by the ending of context.out. `inputs` are the files that are read. Throws Error.
std::unique_ptr<FilterOutput> open_filter_output(const TaskContext& context,
                                                 std::span<const std::string> inputs);

}  // namespace phaselens
