#pragma once

#include "app/capture/opencl_commands.h"

namespace phaselens::capture {

// Each is a layer, or a vendor's driver that is wrapped.
inline constexpr std::size_t kOpenClRoutes = 6;

// Replaces the calls that we watch in the table with ours, which go on to what it held. Once for each route.
// The table has so many entries, which may be fewer than our headers know.
void hook_opencl_table(cl_icd_dispatch& table, std::size_t entries, std::size_t route);

}  // namespace phaselens::capture
