#include <algorithm>

#include "core/ops/depth/compute/depth_completer.h"
#include "core/ops/depth/compute/depth_passes.h"
#include "core/ops/depth/depth.h"

namespace phaselens {
namespace {

const Activity kAllocate{Phase::setup, "depth", "allocate"};
const Activity kClose{Phase::kernel, "depth", "depth_close"};
const Activity kFillHoles{Phase::kernel, "depth", "depth_fill_holes"};
const Activity kBlur{Phase::kernel, "depth", "depth_blur"};
const Activity kSurvey{Phase::kernel, "depth", "depth_survey"};
const Activity kPrepare{Phase::kernel, "depth", "depth_prepare"};
const Activity kPickCells{Phase::kernel, "depth", "depth_pick_cells"};
const Activity kFitPlanes{Phase::kernel, "depth", "depth_fit_planes"};
const Activity kLink{Phase::kernel, "depth", "depth_link"};
const Activity kSpread{Phase::kernel, "depth", "depth_spread"};
const Activity kResolve{Phase::kernel, "depth", "depth_resolve"};
const Activity kPropagate{Phase::kernel, "depth", "depth_propagate"};

class CpuDepthCompleter final : public DepthCompleter {
 public:
  CpuDepthCompleter(const DepthJob& job, ThreadPool& pool, Recorder& recorder)
      : job_(job),
        pool_(pool),
        recorder_(recorder),
        most_bands_(pool.threads() == 1 ? 1 : 3 * pool.threads()) {}

  void launch(const Frame& frame, SparseDepth measured) override {
    const Image<float>& sparse = measured.metres;
    if (sparse.size() != size_) resize(sparse.size());
    work_.frame = &frame;
    work_.sparse = sparse.pixels().data();
    if (job_.method == DepthMethod::fast) {
      run(kClose, size_.height, fill_.close);
      fill_holes(1);
      run(kBlur, size_.height, fill_.blur);
    } else {
      fit_planes(sparse);
      spread_planes();
    }
  }

  HandedDepth hand_on(Handoff /*handoff*/) override { return {work_.depth.data()}; }

  DenseDepth result() const override {
    const auto stride = static_cast<std::ptrdiff_t>(size_.width * sizeof(float));
    return {{work_.depth.data(), size_.width, size_.height, stride},
            {work_.confidence.data(), size_.width, size_.height, stride}};
  }

 private:
  void resize(Size size) {
    const ScopedSpan span(recorder_, kAllocate);
    size_ = size;
    levels_ = fill_levels(size);
    work_.plan.width = size.width;
    work_.plan.height = size.height;
    scratch_stride_ = (divide_up(size.width, Band::kMargin) + 2) * Band::kMargin;
    scratch_.resize(most_bands_ * Band::kScratchRows * scratch_stride_);
    work_.inverse.resize(pyramid_size(size));
    work_.gaps.resize(pyramid_size(size));
    work_.depth.resize(size.area());
    if (job_.reads_confidence) work_.confidence.resize(size.area());
    if (job_.method == DepthMethod::fast) return;
    for (auto* plane : {&work_.confidence, &work_.anchors, &work_.doubt, &work_.freedom, &work_.next_depth})
      plane->resize(size.area());
    work_.guide.resize(size.area());
    work_.cells.resize(size.area());
    work_.sums.resize(size.area());
    work_.links.resize(size.area() * 2 * portable::kSpreadRounds);
  }

  // There are more bands than threads because samples, and so the work, are uneven.
  template <class Pass, class... Arguments>
  void in_bands(int rows, Pass pass, Arguments... arguments) {
    constexpr int kFewestRows = 32;
    const int grain = std::max(kFewestRows, divide_up(rows, most_bands_));
    pool_.for_ranges(rows, grain, [&](int begin, int end) {
      float* scratch = &scratch_[begin / grain * Band::kScratchRows * scratch_stride_];
      pass(work_, {begin, end, scratch, scratch_stride_}, arguments...);
    });
  }

  template <class Pass, class... Arguments>
  void run(const Activity& activity, int rows, Pass pass, Arguments... arguments) {
    const ScopedSpan span(recorder_, activity);
    in_bands(rows, pass, arguments...);
  }

  void fill_holes(int finest_level) {
    const ScopedSpan span(recorder_, kFillHoles);
    const int top = static_cast<int>(levels_.size()) - 1;
    for (int i = 0; i < top; ++i) in_bands(levels_[i + 1].height, fill_.shrink, levels_[i]);
    for (int i = top - 1; i >= finest_level; --i) in_bands(levels_[i].height, fill_.grow, levels_[i]);
  }

  void fit_planes(const Image<float>& sparse) {
    {
      const ScopedSpan span(recorder_, kSurvey);
      work_.plan = plan_completion(sparse, job_.edge_weight);
    }
    run(kPrepare, size_.height, planes_.prepare);
    run(kPickCells, work_.plan.cells_down, planes_.pick_cells);
    fill_holes(0);
    run(kFitPlanes, size_.height, planes_.fit_planes);
  }

  void spread_planes() {
    run(kLink, size_.height, spread_.link);
    {
      const ScopedSpan span(recorder_, kSpread);
      in_bands(size_.height, spread_.spread_across, 0);
      in_bands(size_.width, spread_.spread_down);
      in_bands(size_.height, spread_.spread_across, 1);
    }
    run(kResolve, size_.height, spread_.resolve);
    for (int step = 0; step < job_.propagation_steps; ++step) {
      run(kPropagate, size_.height, spread_.propagate, dilation_for(step, work_.plan));
      work_.depth.swap(work_.next_depth);
    }
  }

  DepthJob job_;
  ThreadPool& pool_;
  Recorder& recorder_;
  int most_bands_;
  FillPasses fill_ = fill_passes();
  PlanePasses planes_ = plane_passes();
  SpreadPasses spread_ = spread_passes();
  Size size_;
  std::vector<FillLevel> levels_;
  DepthWork work_;
  std::vector<float> scratch_;
  std::ptrdiff_t scratch_stride_ = 0;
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
