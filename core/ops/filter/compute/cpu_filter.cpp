#include "core/ops/filter/compute/cpu_bilateral.h"
#include "core/ops/filter/compute/cpu_lattice_sums.h"
#include "core/ops/filter/compute/host_table.h"
#include "core/ops/filter/compute/picture_filter.h"
#include "core/ops/filter/compute/raster_frames.h"
#include "core/ops/filter/filter.h"

namespace phaselens {
namespace {

class CpuFilter final : public PictureFilter {
 public:
  CpuFilter(FilterJob job, ThreadPool& pool, Recorder& recorder)
      : job_(std::move(job)),
        recorder_(recorder),
        bilateral_(pool, recorder),
        builder_(pool, recorder),
        sums_(pool, recorder),
        frames_(recorder, Phase::kernel) {}

  void launch(const FilterInput& input, bool is_guide_new) override {
    const RasterLayout layout = result_layout(job_, input);
    pixels_.reserve(packed_size(layout), recorder_);
    result_.pixels = packed_raster(layout, pixels_.data());
    if (job_.method == FilterMethod::bilateral) {
      bilateral_.apply(job_, input, layout, pixels_.data());
    } else if (job_.is_table_on_host) {
      sum_on(HostTable(plan_lattice(job_, input.guide), input.guide, recorder_).lattice(), input);
    } else {
      if (is_guide_new) builder_.build(plan_lattice(job_, input.guide), input.guide);
      sum_on(builder_.lattice(), input);
    }
  }

  Frame hand_on(Handoff /*handoff*/) override { return frames_.convert(result_.pixels); }

  FilterResult result() const override { return result_; }

 private:
  void sum_on(const Lattice& lattice, const FilterInput& input) {
    result_.vertices = lattice.vertices;
    result_.energy = sums_.apply(job_, lattice, input, result_.pixels.layout, pixels_.data());
  }

  FilterJob job_;
  Recorder& recorder_;
  CpuBilateral bilateral_;
  LatticeBuilder builder_;
  CpuLatticeSums sums_;
  RasterFrames frames_;
  ScratchArray<std::uint8_t> pixels_;
  FilterResult result_;
};

}  // namespace

std::unique_ptr<PictureFilter> make_cpu_filter(const FilterJob& job, ThreadPool& pool, Recorder& recorder) {
  return std::make_unique<CpuFilter>(job, pool, recorder);
}

void add_cpu_filter_methods(MethodRegistry& methods) {
  methods.add<PictureFilter, CpuContext>("bilateral", make_cpu_filter);
  methods.add<PictureFilter, CpuContext>("lattice", make_cpu_filter);
}

}  // namespace phaselens
