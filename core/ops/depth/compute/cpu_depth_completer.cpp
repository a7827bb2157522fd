#include <algorithm>
#include <utility>

#include "core/base/band_shares.h"
#include "core/ops/depth/compute/depth_completer.h"
#include "core/ops/depth/compute/depth_passes.h"
#include "core/ops/depth/depth.h"

namespace phaselens {
namespace {

const Activity kAllocate{Phase::setup, "depth", "allocate"};
const Activity kClose{Phase::kernel, "depth", "depth_close"};
const Activity kFillHoles{Phase::kernel, "depth", "depth_fill_holes"};
const Activity kBlur{Phase::kernel, "depth", "depth_blur"};
const Activity kPrepare{Phase::kernel, "depth", "depth_prepare"};
const Activity kFirstRows{Phase::kernel, "depth", "depth_fit_and_spread_rows"};
const Activity kColumns{Phase::kernel, "depth", "depth_spread_columns"};
const Activity kLastRows{Phase::kernel, "depth", "depth_spread_last_rows"};
const Activity kPropagate{Phase::kernel, "depth", "depth_propagate"};

constexpr int kBandUnit = 1 << kFineLevels;
static_assert(kBandUnit % kSweptRows == 0 && kBandUnit % kCountedSide == 0);

class CpuDepthCompleter final : public DepthCompleter {
 public:
  CpuDepthCompleter(const DepthJob& job, ThreadPool& pool, Recorder& recorder)
      : job_(job), shares_(pool), recorder_(recorder), scratches_(pool.threads()) {}

  void launch(const Frame& frame, SparseDepth measured) override {
    const Image<float>& sparse = measured.metres;
    if (sparse.size() != size_) resize(sparse.size());
    work_.frame = &frame;
    work_.sparse = sparse.pixels().data();
    job_.method == DepthMethod::fast ? run_fast() : run_guided(sparse);
  }

  HandedDepth hand_on(Handoff /*handoff*/) override { return {work_.depth.data}; }

  DenseDepth result() const override { return {work_.depth, work_.confidence}; }

 private:
  void resize(Size size) {
    const ScopedSpan span(recorder_, kAllocate);
    size_ = {};
    work_.lay_out(size, job_);
    for (DepthScratch& scratch : scratches_) scratch.lay_out(size, job_.method);
    size_ = size;
  }

  template <class Pass>
  void in_bands(int count, int unit, const Pass& pass) {
    for (DepthScratch& scratch : scratches_) scratch.last_band_end = -1;
    shares_.for_bands(count, unit, [&](int thread, int begin, int end) {
      DepthScratch& scratch = scratches_[thread];
      pass(Band{begin, end, &scratch, std::exchange(scratch.last_band_end, end) == begin});
    });
  }

  // Takes `step` rows at a time through the pass.
  template <class Pass>
  static void in_steps(const Band& band, int step, const Pass& pass) {
    for (int y = band.begin; y < band.end; y += step)
      pass(Band{y, std::min(y + step, band.end), band.scratch});
  }

  void shrink_in_band(Band band) {
    for (int level = 0; level < work_.first_coarse_level(); ++level) {
      fill_.shrink(work_, band, level);
      band = {band.begin / 2, divide_up(band.end, 2), band.scratch};
    }
  }

  // The coarse levels, which are done sooner than they are shared out.
  void fill_holes() {
    const ScopedSpan span(recorder_, kFillHoles);
    const int top = static_cast<int>(work_.levels.size()) - 1;
    const auto all_rows = [&](int level) { return Band{0, work_.levels[level].height, scratches_.data()}; };
    for (int level = work_.first_coarse_level(); level < top; ++level)
      fill_.shrink(work_, all_rows(level), level);
    work_.gaps[top].at(0, 0) = static_cast<float>(work_.levels[top].side);
    for (int level = top - 1; level >= work_.first_coarse_level(); --level)
      fill_.grow(work_, all_rows(level), level);
  }

  template <class Pass>
  void over_rows(const Activity& activity, const Pass& pass) {
    const ScopedSpan span(recorder_, activity);
    in_bands(size_.height, kBandUnit, pass);
  }

  void run_fast() {
    over_rows(kClose, [&](const Band& band) {
      fill_.close(work_, band);
      shrink_in_band(band);
    });
    fill_holes();
    over_rows(kBlur, [&](const Band& band) { fill_.blur(work_, band); });
  }

  void prepare(const Image<float>& sparse) {
    const ScopedSpan span(recorder_, kPrepare);
    in_bands(size_.height, kBandUnit, [&](const Band& band) {
      planes_.make_guide(work_, band);
      in_steps(band, kBandUnit, [&](const Band& rows) {
        count_samples(sparse.view(), rows.begin, rows.end, work_.sample_counts.view());
        shrink_in_band(rows);
      });
    });
    const auto spacing = static_cast<float>(measure_spacing(work_.sample_counts, size_));
    work_.plan = plan_completion(size_, spacing, job_.edge_weight);
    for (DepthScratch& scratch : scratches_) scratch.cells().held_rows.fill(-1);
  }

  // The sums are too large for the cache, so each pass does all that it can with the rows it has there.
  void run_guided(const Image<float>& sparse) {
    const int steps = job_.propagation_steps;
    prepare(sparse);
    fill_holes();
    over_rows(kFirstRows, [&](const Band& band) {
      in_steps(band, kSweptRows, [&](const Band& rows) {
        fill_.start_sums(work_, rows);
        planes_.fit_planes(work_, rows);
        spread_.spread_across(work_, rows, 0);
      });
    });
    {
      const ScopedSpan span(recorder_, kColumns);
      in_bands(size_.width, kStripColumns, [&](const Band& band) {
        in_steps(band, kStripColumns, [&](const Band& strip) { spread_.spread_down(work_, strip); });
      });
    }
    over_rows(kLastRows, [&](const Band& band) {
      in_steps(band, kSweptRows, [&](const Band& rows) {
        spread_.spread_across(work_, rows, 1);
        refine_.resolve(work_, rows, steps == 0);
      });
    });
    for (int step = 0; step < steps; ++step)
      over_rows(kPropagate,
                [&](const Band& band) { refine_.propagate(work_, band, step, step + 1 == steps); });
  }

  DepthJob job_;
  BandShares shares_;
  Recorder& recorder_;
  FillPasses fill_ = fill_passes();
  PlanePasses planes_ = plane_passes();
  SpreadPasses spread_ = spread_passes();
  RefinePasses refine_ = refine_passes();
  Size size_;
  DepthWork work_;
  std::vector<DepthScratch> scratches_;
};

}  // namespace

std::unique_ptr<DepthCompleter> make_cpu_depth_completer(const DepthJob& job, ThreadPool& pool,
                                                         Recorder& recorder) {
  return std::make_unique<CpuDepthCompleter>(job, pool, recorder);
}

void add_cpu_depth_methods(MethodRegistry& methods) {
  methods.add<DepthCompleter, CpuContext>("fast", make_cpu_depth_completer);
  methods.add<DepthCompleter, CpuContext>("guided", make_cpu_depth_completer);
}

}  // namespace phaselens
