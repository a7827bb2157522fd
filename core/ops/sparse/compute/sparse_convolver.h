#pragma once

#include <memory>

#include "core/base/frame.h"
#include "core/base/thread_pool.h"
#include "core/ops/sparse/compute/block_grid.h"
#include "core/ops/sparse/compute/network.h"
#include "core/profile/recorder.h"

namespace phaselens {

enum class MaskOrigin : std::uint8_t {
  motion,    // found on the device
  fixed,     // given, and the same on every frame
  changing,  // given anew on every frame
};

// What a device hands back after each frame.
enum class SparseReadBack : std::uint8_t { count, output, everything };

struct SparseJob {
  Size size;
  LayerStack stack;
  // The first is the one that the layers use. With none they run everywhere, and no mask is used.
  std::vector<BlockGrid> grids = {};
  MaskOrigin mask = MaskOrigin::changing;
  int motion_threshold = 8;  // in grey levels
  bool is_fused = true;
  // Each grid is reduced, read back and waited for on its own.
  bool syncs_on_host = false;
  SparseReadBack read_back = SparseReadBack::count;
  // Otherwise it is only shown, so memory need not be paged in before the first frame.
  bool is_timed = true;

  static std::string_view method_name() { return "blocks"; }
  bool is_dense() const { return grids.empty(); }
  bool finds_motion() const { return !is_dense() && mask == MaskOrigin::motion; }
  std::size_t input_values() const { return size.area() * stack.inputs(); }
  std::size_t output_values() const { return size.area() * stack.outputs(); }
};

// Parts that were not read back are empty.
struct SparseResult {
  int active_blocks = 0;
  std::span<const float> output = {};  // [channel, y, x]
  MaskLevels mask = {};
  // For each grid, the numbers of its active blocks in rising order.
  std::vector<std::span<const int>> blocks = {};
};

// Runs layers on the blocks that a mask marks. Other pixels are zero, or the input's if it is added.
class SparseConvolver {
 public:
  static constexpr std::string_view kOperator = "sparse";
  using Job = SparseJob;

  virtual ~SparseConvolver() = default;

  // Makes this the frame that the next one's motion is measured from. Its planes must be on the host.
  virtual void follow(const Frame& before) = 0;
  // Nothing moves on the next frame.
  virtual void forget_motion() = 0;
  // Turns the step's frame into the input tensor.
  virtual void take_input(const Frame& frame) = 0;
  // Makes or takes the mask, reduces it and convolves. Frame and mask must last until the result is used.
  virtual void launch(const Frame& frame, MaskLevels given_mask) = 0;

  // Of the step that the backend finished last.
  virtual SparseResult result() const = 0;
};

std::unique_ptr<SparseConvolver> make_cpu_sparse_convolver(const SparseJob& job, ThreadPool& pool,
                                                           Recorder& recorder);

}  // namespace phaselens
