#include "core/ops/depth/compute/depth_work.h"

#include <algorithm>
#include <utility>

namespace phaselens {
namespace {

// An odd count of cache lines spreads a column's rows over the cache.
int row_stride(int width) { return (divide_up(width, kWidestVector) | 1) * kWidestVector; }

// Cuts planes from one block of memory. Without the block, it only adds up their sizes.
class PlaneCutter {
 public:
  explicit PlaneCutter(float* memory) : memory_(memory) {}

  std::size_t floats_used() const { return used_; }

  ImageView<float> packed(Size size) { return cut<float>(size, size.width, size.height, 0); }

  template <class Pixel = float>
  ImageView<Pixel> padded(Size size) {
    return cut<Pixel>(size, row_stride(size.width), divide_up(size.height, kSweptRows) * kSweptRows + 2, 1);
  }

 private:
  template <class Pixel>
  ImageView<Pixel> cut(Size size, int stride, int rows, int spare_rows) {
    static_assert(sizeof(Pixel) == sizeof(float));
    const std::size_t first = used_ + Size{stride, spare_rows}.area();
    // Likewise, the same pixel of each plane should not fall in one place of the cache.
    used_ += ((Size{stride, rows}.area() / kWidestVector + 1) | 1) * kWidestVector;
    return {memory_ != nullptr ? reinterpret_cast<Pixel*>(memory_ + first) : nullptr, size.width, size.height,
            stride * std::ptrdiff_t{sizeof(Pixel)}};
  }

  float* memory_;
  std::size_t used_ = 0;
};

std::size_t cut_planes(DepthWork& work, float* memory, Size size, const DepthJob& job) {
  const bool is_guided = job.method == DepthMethod::guided;
  PlaneCutter cutter(memory);
  work.depth = cutter.packed(size);
  if (job.reads_confidence) work.confidence = cutter.packed(size);
  work.inverse.assign(work.levels.size(), {});
  work.gaps.assign(work.levels.size(), {});
  for (std::size_t i = 0; i < work.levels.size(); ++i) {
    const Size level{work.levels[i].width, work.levels[i].height};
    if (i > 0 || !is_guided) work.inverse[i] = cutter.padded(level);
    const bool is_coarse = std::cmp_greater_equal(i, work.first_coarse_level());
    if (is_coarse || (i == 0 && is_guided)) work.gaps[i] = cutter.padded(level);
  }
  if (is_guided) {
    work.guide = cutter.padded<unsigned>(size);
    for (ImageView<float>& plane : work.sums) plane = cutter.padded(size);
  }
  return cutter.floats_used();
}

}  // namespace

void DepthWork::lay_out(Size size, const DepthJob& job) {
  plan.width = size.width;
  plan.height = size.height;
  levels = fill_levels(size);
  if (job.method == DepthMethod::guided) sample_counts = make_sample_counts(size);
  const std::size_t needed = cut_planes(*this, nullptr, size, job);
  if (needed > capacity_) {
    memory_ = {};
    capacity_ = 0;
    memory_ = {needed, false};
    capacity_ = needed;
  }
  std::fill_n(memory_.data(), needed, 0.0F);
  cut_planes(*this, memory_.data(), size, job);
}

void DepthScratch::lay_out(Size size, DepthMethod method) {
  stride_ = row_stride(size.width + 2 * kWidestVector);
  rows_.assign(kRows * stride_, 0);
  if (method != DepthMethod::guided) return;
  strip_links_.resize(Size{kStripColumns, size.height}.area() * portable::kSpreadRounds);
  // The samples of one batch come after the rows.
  cells_.samples.resize(Size{size.width, NearbyCells::kRows}.area() + kWidestVector);
  cells_.starts.resize(Size{size.width + 1, NearbyCells::kRows}.area());
  cells_.picked.resize(size.width);
}

}  // namespace phaselens
