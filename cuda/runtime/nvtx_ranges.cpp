#include "cuda/runtime/nvtx_ranges.h"

#include <string>

#ifdef PHASELENS_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace phaselens {

#ifdef PHASELENS_HAS_NVTX

void push_nvtx_range(Label name) { nvtxRangePushA(std::string(name.text()).c_str()); }
void pop_nvtx_range() { nvtxRangePop(); }

#else

void push_nvtx_range(Label /*name*/) {}
void pop_nvtx_range() {}

#endif

}  // namespace phaselens
