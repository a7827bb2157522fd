#pragma once

#include "core/ops/filter/compute/raster.h"
#include "cuda/runtime/per_step.h"

// What the filter's launch code shares.

namespace phaselens {

inline const Label kFilterStage = "filter";

struct DeviceRaster {
  DeviceMemory data;
  RasterLayout layout{};
};

inline std::size_t stored_bytes(const RasterLayout& layout) {
  if (layout.format != portable::kYuvPlanes) return packed_size(layout);
  const std::size_t area = Size{layout.width, layout.height}.area();
  return area + 2 * (area >> (layout.shift_x + layout.shift_y));
}

template <class... Arguments>
void load_filter_kernel(TimedDevice& device, Kernel<Arguments...>& kernel, const KernelModule& module,
                        std::string_view name) {
  if (kernel.threads == 0) device.load(kernel, module, name, portable::kFilterThreads, kFilterStage);
}

inline Blocks tiles_of(const RasterLayout& layout) {
  return {divide_up(layout.width, portable::kFilterTileWidth),
          divide_up(layout.height, portable::kFilterTileHeight)};
}

inline int blocks_for_items(int items) { return divide_up(items, portable::kFilterThreads); }

// For a kernel that strides through a count which only the device knows.
struct StridingGrid {
  explicit StridingGrid(int most_items) : blocks(std::min(blocks_for_items(most_items), 1024)) {}

  int stride() const { return blocks * portable::kFilterThreads; }

  int blocks;
};

}  // namespace phaselens
