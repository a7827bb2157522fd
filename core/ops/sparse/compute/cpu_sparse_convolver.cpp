#include <algorithm>
#include <optional>

#include "core/base/band_shares.h"
#include "core/ops/preprocess/compute/pixel_rows.h"
#include "core/ops/preprocess/compute/preprocess_settings.h"
#include "core/ops/sparse/compute/cpu_layers.h"
#include "core/ops/sparse/compute/mask_reducer.h"
#include "core/ops/sparse/compute/motion_finder.h"
#include "core/ops/sparse/sparse.h"

namespace phaselens {
namespace {

const Activity kAllocate{Phase::setup, "sparse", "allocate"};
const Activity kToTensor{Phase::kernel, "sparse", "picture_to_tensor"};
const Activity kMotion{Phase::kernel, "sparse", "motion_mask"};
const Activity kReduce{Phase::kernel, "sparse", "reduce_mask"};
const Activity kFillInactive{Phase::kernel, "sparse", "fill_inactive"};

void convert_row(const Frame& frame, int y, const FloatRows& rows) {
  const int width = frame.size().width;
  if (!frame.rgb.empty()) {
    const Rgb* pixels = frame.rgb.row(y);
    for (int x = 0; x < width; ++x) {
      rows[0][x] = pixels[x].r;
      rows[1][x] = pixels[x].g;
      rows[2][x] = pixels[x].b;
    }
    return;
  }
  widen_row(frame.y.row(y), 0, width, rows[0]);
  widen_row(frame.u.row(y >> frame.chroma_shift_y), frame.chroma_shift_x, width, rows[1]);
  widen_row(frame.v.row(y >> frame.chroma_shift_y), frame.chroma_shift_x, width, rows[2]);
  convert_rows(rows, width, color_rule(frame));
}

class CpuSparseConvolver final : public SparseConvolver {
 public:
  CpuSparseConvolver(const SparseJob& job, ThreadPool& pool, Recorder& recorder)
      : job_(job),
        pool_(pool),
        shares_(pool),
        recorder_(recorder),
        reducer_(job.size, job.grids, pool),
        layers_(make_cpu_layers(job_, pool, recorder)),
        output_values_(job.output_values(), job.is_timed),
        input_{nullptr, job.size, job.stack.inputs()},
        output_{output_values_.data(), job.size, job.stack.outputs()} {
    if (job.finds_motion()) motion_.emplace(plan_motion(job.size, job.motion_threshold), pool);
    if (!job.is_dense()) was_active_.resize(block_count(job.grids.front()));
  }

  void follow(const Frame& before) override {
    const ScopedSpan span(recorder_, kMotion);
    motion_->follow(before);
  }

  void forget_motion() override { motion_->forget(); }

  void take_input(const Frame& frame) override {
    input_.values = frame.tensor;
    if (frame.tensor != nullptr) return;
    const int pitch = job_.size.width + kRowSlack;
    if (converted_.data() == nullptr) {
      const ScopedSpan span(recorder_, kAllocate);
      converted_ = {job_.input_values(), job_.is_timed};
      rows_.resize(Size{pitch, 3 * pool_.threads()}.area());
    }
    const ScopedSpan span(recorder_, kToTensor);
    const Planar<float> tensor{converted_.data(), job_.size, 3};
    shares_.for_bands(job_.size.height, 1, [&](int thread, int begin, int end) {
      float* mine = &rows_[Size{pitch, 3 * thread}.area()];
      const FloatRows rows{mine, mine + pitch, mine + 2 * pitch};
      for (int y = begin; y < end; ++y) {
        convert_row(frame, y, rows);
        for (int channel = 0; channel < 3; ++channel)
          std::copy_n(rows[channel], job_.size.width, tensor.at(channel, 0, y));
      }
    });
    input_.values = tensor.values;
  }

  void launch(const Frame& frame, MaskLevels given_mask) override {
    if (job_.is_dense()) {
      layers_->run(input_, {}, output_);
      return;
    }
    mask_ = given_mask;
    if (motion_) {
      const ScopedSpan span(recorder_, kMotion);
      mask_ = motion_->find(frame);
    }
    const int grids = static_cast<int>(job_.grids.size());
    const int at_once = job_.syncs_on_host ? 1 : grids;
    for (int first = 0; first < grids; first += at_once) {
      const ScopedSpan span(recorder_, kReduce);
      reducer_.reduce(mask_, first, at_once);
    }
    fill_inactive();
    layers_->run(input_, reducer_.active_blocks(0), output_);
  }

  SparseResult result() const override {
    SparseResult result{.output = {output_.values, job_.output_values()}, .mask = mask_};
    for (int grid = 0; grid < std::ssize(job_.grids); ++grid)
      result.blocks.push_back(reducer_.active_blocks(grid));
    if (!job_.is_dense()) result.active_blocks = static_cast<int>(result.blocks.front().size());
    return result;
  }

 private:
  // The output is kept from frame to frame, so only blocks that have just become inactive need zeros.
  void fill_inactive() {
    const ScopedSpan span(recorder_, kFillInactive);
    const BlockGrid& grid = job_.grids.front();
    const std::span<const std::uint8_t> is_active = reducer_.flags(0);
    runs_.clear();
    for (int block = 0; block < block_count(grid); ++block) {
      if (is_active[block] != 0 || (was_active_[block] == 0 && !job_.stack.adds_input)) continue;
      const PixelRect rect = output_block(grid, block, job_.size);
      if (!runs_.empty() && runs_.back().top == rect.top && runs_.back().right == rect.left) {
        runs_.back().right = rect.right;
      } else {
        runs_.push_back(rect);
      }
    }
    std::ranges::copy(is_active, was_active_.begin());
    if (runs_.empty()) return;
    shares_.for_bands(static_cast<int>(runs_.size()), 1, [&](int /*thread*/, int begin, int end) {
      for (const PixelRect& run : std::span(runs_).subspan(begin, end - begin)) fill_run(run);
    });
  }

  void fill_run(const PixelRect& run) const {
    for (int channel = 0; channel < output_.channels; ++channel) {
      for (int y = run.top; y < run.bottom; ++y) {
        float* row = output_.at(channel, run.left, y);
        job_.stack.adds_input ? std::copy_n(input_.at(channel, run.left, y), run.width(), row)
                              : std::fill_n(row, run.width(), 0.0F);
      }
    }
  }

  const SparseJob job_;
  ThreadPool& pool_;
  BandShares shares_;
  Recorder& recorder_;
  std::optional<MotionFinder> motion_;
  MaskReducer reducer_;
  std::unique_ptr<CpuLayers> layers_;
  AlignedFloats converted_;
  std::vector<float> rows_;  // three for each thread
  AlignedFloats output_values_;
  Planar<const float> input_;
  Planar<float> output_;
  MaskLevels mask_;
  std::vector<std::uint8_t> was_active_;
  std::vector<PixelRect> runs_;
};

}  // namespace

std::unique_ptr<SparseConvolver> make_cpu_sparse_convolver(const SparseJob& job, ThreadPool& pool,
                                                           Recorder& recorder) {
  const ScopedSpan span(recorder, kAllocate);
  return std::make_unique<CpuSparseConvolver>(job, pool, recorder);
}

void add_cpu_sparse_methods(MethodRegistry& methods) {
  methods.add<SparseConvolver, CpuContext>("blocks", make_cpu_sparse_convolver);
}

}  // namespace phaselens
