#include "core/ops/sparse/compute/cpu_layers.h"

#include <algorithm>
#include <array>

#include "core/base/band_shares.h"

namespace phaselens {
namespace {

const Activity kFused{Phase::kernel, "sparse", "convolve_fused"};
const Activity kDense{Phase::kernel, "sparse", "convolve_dense"};
const Activity kGather{Phase::kernel, "sparse", "gather_blocks"};
const Activity kConvolve1x1{Phase::kernel, "sparse", "convolve_1x1"};
const Activity kConvolve3x3{Phase::kernel, "sparse", "convolve_3x3"};
const Activity kScatter{Phase::kernel, "sparse", "scatter_blocks"};

// The output of a tile whose input fits a second-level cache several times over, unless the layers' margin
// would then be too large a share.
Size best_tile(const LayerStack& stack) {
  constexpr int kTileValues = 1 << 15;
  const int margin = stack.margin();
  const int height = std::min(8 * (margin + 1), 64);
  const int width = kTileValues / stack.most_channels() / (height + 2 * margin);
  return {std::clamp(width, 16 * std::max(margin, 2), 512), height};
}

// Lists a place in each cache line of the rectangle, and gives the list's end.
template <class Value>
const float** list_lines(const Planar<Value>& tensor, PixelRect rect, const float** lines) {
  const int last = rect.width() - 1;
  const std::ptrdiff_t pitch = tensor.size.width;
  for (int channel = 0; channel < tensor.channels; ++channel) {
    const float* row = tensor.at(channel, rect.left, rect.top);
    for (int y = rect.top; y < rect.bottom; ++y, row += pitch) {
      for (int x = 0; x < last; x += kLineFloats) *lines++ = row + x;
      *lines++ = row + last;
    }
  }
  return lines;
}

// Takes each tile through gather, all layers and scatter while it is in the cache. Active blocks side by side
// share a tile, and so their margins. The dense form is the same, with tiles all over the picture.
class FusedLayers final : public CpuLayers {
 public:
  FusedLayers(const SparseJob& job, ThreadPool& pool, Recorder& recorder)
      : job_(job),
        shares_(pool),
        recorder_(recorder),
        layers_(job.stack.layers.begin(), job.stack.layers.end()),
        margin_(job.stack.margin()),
        largest_(best_tile(job.stack)),
        benches_(pool.threads()) {
    const Size read{largest_.width + 2 * margin_, largest_.height + 2 * margin_};
    const std::size_t values = tile_plane(read.width, read.height) * tile_channels(job.stack.most_channels());
    for (Bench& bench : benches_) {
      for (AlignedFloats& tile : bench.tiles) tile = {values, job.is_timed};
      bench.lines.resize(Size{read.width / kLineFloats + 2, read.height}.area() *
                         (job.stack.inputs() + job.stack.outputs()));
    }
    if (job.is_dense()) add_tiles({0, 0, job.size.width, job.size.height});
  }

  void run(const Planar<const float>& input, std::span<const int> blocks,
           const Planar<float>& output) override {
    const ScopedSpan span(recorder_, job_.is_dense() ? kDense : kFused);
    if (!job_.is_dense()) join_blocks(blocks);
    shares_.for_bands(static_cast<int>(tiles_.size()), 1, [&](int thread, int begin, int end) {
      for (int tile = begin; tile < end; ++tile)
        run_tile(input, tiles_[tile], tile + 1 < end ? &tiles_[tile + 1] : nullptr, output, benches_[thread]);
    });
  }

 private:
  struct Bench {
    std::array<AlignedFloats, 2> tiles;
    std::vector<const float*> lines;
  };

  // Cuts the area into even tiles.
  void add_tiles(const PixelRect& area) {
    const int width = divide_up(area.width(), divide_up(area.width(), largest_.width));
    const int height = divide_up(area.height(), divide_up(area.height(), largest_.height));
    for (int top = area.top; top < area.bottom; top += height) {
      for (int left = area.left; left < area.right; left += width)
        tiles_.push_back(
            {left, top, std::min(left + width, area.right), std::min(top + height, area.bottom)});
    }
  }

  void join_blocks(std::span<const int> blocks) {
    tiles_.clear();
    const BlockGrid& grid = job_.grids.front();
    // Every thread should get several runs.
    const std::size_t longest = benches_.size() > 1 ? blocks.size() / (4 * benches_.size()) : blocks.size();
    for (std::size_t first = 0, last = 0; first < blocks.size(); first = ++last) {
      while (last + 1 < std::min(blocks.size(), first + longest) && blocks[last + 1] == blocks[last] + 1 &&
             blocks[last + 1] % grid.columns != 0)
        ++last;
      PixelRect run = output_block(grid, blocks[first], job_.size);
      run.right = output_block(grid, blocks[last], job_.size).right;
      add_tiles(run);
    }
  }

  void run_tile(const Planar<const float>& input, const PixelRect& rect, const PixelRect* next,
                const Planar<float>& output, Bench& bench) const {
    const float** end = list_lines(output, rect, bench.lines.data());
    if (next != nullptr) end = list_lines(input, clipped(grown(*next, margin_), job_.size), end);
    Prefetches prefetches{bench.lines.data(), end};

    const PixelRect read = grown(rect, margin_);
    Tile tile{bench.tiles[0].data(), read.width(), tile_plane(read.width(), read.height()), read};
    gather_tile(input, tile);
    for (std::size_t i = 0; i < layers_.size(); ++i)
      tile = convolve_tile(layers_[i], tile, bench.tiles[(i + 1) % 2].data(), job_.size, prefetches);
    scatter_tile(tile, job_.stack.adds_input ? input.values : nullptr, output);
  }

  const SparseJob& job_;
  BandShares shares_;
  Recorder& recorder_;
  std::vector<PackedLayer> layers_;
  int margin_;
  Size largest_;
  std::vector<Bench> benches_;
  std::vector<PixelRect> tiles_;
};

// SBNet's way: all active blocks go into a stack, and each operation passes over the whole stack.
class StepwiseLayers final : public CpuLayers {
 public:
  StepwiseLayers(const SparseJob& job, ThreadPool& pool, Recorder& recorder)
      : job_(job),
        grid_(job.grids.front()),
        shares_(pool),
        recorder_(recorder),
        layers_(job.stack.layers.begin(), job.stack.layers.end()),
        plane_(tile_plane(grid_.side, grid_.side)),
        slot_values_(plane_ * tile_channels(job.stack.most_channels())),
        tiles_(block_count(grid_)) {
    for (AlignedFloats& stack : stacks_) stack = {slot_values_ * tiles_.size(), job.is_timed};
  }

  void run(const Planar<const float>& input, std::span<const int> blocks,
           const Planar<float>& output) override {
    const auto for_slots = [&](const Activity& activity, const auto& body) {
      const ScopedSpan span(recorder_, activity);
      shares_.for_bands(static_cast<int>(blocks.size()), 1, [&](int /*thread*/, int begin, int end) {
        for (int slot = begin; slot < end; ++slot) body(slot, tiles_[slot]);
      });
    };
    for_slots(kGather, [&](int slot, Tile& tile) {
      tile = {stacks_[0].data() + slot * slot_values_, grid_.side, plane_,
              grown(output_block(grid_, blocks[slot], job_.size), grid_.margin)};
      gather_tile(input, tile);
    });
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      for_slots(layers_[i].kernel == 3 ? kConvolve3x3 : kConvolve1x1, [&](int slot, Tile& tile) {
        Prefetches none;
        tile = convolve_tile(layers_[i], tile, stacks_[(i + 1) % 2].data() + slot * slot_values_, job_.size,
                             none);
      });
    }
    for_slots(kScatter, [&](int /*slot*/, const Tile& tile) {
      scatter_tile(tile, job_.stack.adds_input ? input.values : nullptr, output);
    });
  }

 private:
  const SparseJob& job_;
  BlockGrid grid_;
  BandShares shares_;
  Recorder& recorder_;
  std::vector<PackedLayer> layers_;
  std::ptrdiff_t plane_;
  std::size_t slot_values_;
  std::vector<Tile> tiles_;
  std::array<AlignedFloats, 2> stacks_;
};

}  // namespace

std::unique_ptr<CpuLayers> make_cpu_layers(const SparseJob& job, ThreadPool& pool, Recorder& recorder) {
  if (job.is_fused || job.is_dense()) return std::make_unique<FusedLayers>(job, pool, recorder);
  return std::make_unique<StepwiseLayers>(job, pool, recorder);
}

}  // namespace phaselens
