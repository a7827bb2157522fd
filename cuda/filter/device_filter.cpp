#include "cuda/filter/device_filter.h"

#include "core/ops/filter/compute/picture_filter.h"
#include "core/ops/filter/compute/raster_frames.h"
#include "cuda/filter/bilateral_module.h"
#include "cuda/filter/device_lattice_sums.h"
#include "cuda/filter/filter_to_frame_module.h"
#include "cuda/runtime/device_frames.h"
#include "cuda/runtime/stage_picture.h"

namespace phaselens {
namespace {

const Activity kStagePixels{Phase::host, "filter", "stage pixels"};
const Label kDownloadResult = "download result";

// Takes pixels to the device, unless they are there already.
class RasterUpload {
 public:
  RasterUpload(TimedDevice& device, const DeviceFrames& frames, Label name)
      : device_(device), frames_(frames), name_(name), staged_(device) {}

  DeviceRaster send(const Raster& raster, bool is_new) {
    if (raster.layout.format == portable::kYuvPlanes) return {frames_.current().planes, raster.layout};
    if (raster.on_device != nullptr) return {{raster.on_device}, raster.layout};
    if (!is_new) return {on_device_.device(), raster.layout};
    const std::size_t bytes = packed_size(raster.layout);
    const Buffer& staged = reserve(device_, staged_, bytes);
    device_.reserve(on_device_, bytes);
    {
      ScopedSpan span(device_.recorder(), kStagePixels);
      span.set_bytes(bytes);
      pack(raster, staged.host<std::uint8_t>());
    }
    device_.upload(on_device_, staged, bytes, kFilterStage, name_);
    return {on_device_.device(), raster.layout};
  }

 private:
  TimedDevice& device_;
  const DeviceFrames& frames_;
  Label name_;
  PerStep<Buffer> staged_;
  Buffer on_device_;
};

class DeviceFilter final : public PictureFilter {
 public:
  DeviceFilter(FilterJob job, TimedDevice& device, const DeviceFrames& frames)
      : job_(std::move(job)),
        device_(device),
        guide_(device, frames, "upload picture"),
        values_(device, frames, "upload values"),
        lattice_(device),
        sums_(device),
        layouts_(device),
        known_pixels_(device),
        host_frames_(device.recorder(), Phase::host) {}

  void launch(const FilterInput& input, bool is_guide_new) override {
    layout_ = layouts_.launching() = result_layout(job_, input);
    const std::size_t bytes = packed_size(layout_);
    device_.reserve(pixels_, bytes);
    if (job_.is_read_back) reserve(device_, known_pixels_, bytes);
    job_.method == FilterMethod::bilateral ? launch_bilateral(input, is_guide_new)
                                           : launch_lattice(input, is_guide_new);
    if (job_.is_read_back) download();
  }

  Frame hand_on(Handoff handoff) override {
    if (handoff == Handoff::host) return frame_on_host();
    load_filter_kernel(device_, to_frame_, filter_to_frame_module(), "filter_to_frame");
    Frame frame;
    frame.y = frame.u = frame.v = {nullptr, layout_.width, layout_.height, 0};
    frame.full_range = true;
    frame.surface = std::make_shared<const Surface>(
        Surface{.download = [this] { return frame_on_host(); },
                .unpack = StagePicture{std::bind_front(&DeviceFilter::write_planes, this)}});
    return frame;
  }

  FilterResult result() const override {
    const Raster pixels = packed_raster(layouts_.finished(), known_pixels_.finished().host<void>());
    if (job_.method == FilterMethod::bilateral) return {pixels};
    return {pixels, lattice_.vertices(), sums_.energy()};
  }

 private:
  using Memory = DeviceMemory;

  void download() {
    const std::size_t bytes = packed_size(layout_);
    device_.download(reserve(device_, known_pixels_, bytes), pixels_, bytes, kFilterStage, kDownloadResult);
  }

  Frame frame_on_host() {
    if (!job_.is_read_back) download();
    device_.synchronize();
    return host_frames_.convert(packed_raster(layout_, known_pixels_.launching().host<void>()));
  }

  void write_planes(void* planes, PicturePlanes which) {
    const int area = layout_.width * layout_.height;
    const std::size_t written = (which == PicturePlanes::luma ? 1 : std::size_t{3}) * area;
    device_.launch(to_frame_, Blocks{blocks_for_items(area)}.moving(packed_size(layout_) + written),
                   pixels_.device(), layout_, {planes}, static_cast<int>(which));
  }

  void launch_bilateral(const FilterInput& input, bool is_guide_new) {
    const DeviceRaster guide = guide_.send(input.guide, is_guide_new);
    const std::size_t bytes = stored_bytes(guide.layout) + stored_bytes(layout_);
    if (input.values) {
      const DeviceRaster values = values_.send(*input.values, true);
      load_filter_kernel(device_, guided_, bilateral_module(), "bilateral_guided");
      device_.launch(guided_, tiles_of(layout_).moving(bytes + stored_bytes(values.layout)), guide.data,
                     guide.layout, values.data, values.layout, pixels_.device(), layout_,
                     plan_bilateral(job_));
      return;
    }
    const bool is_grey = layout_.channels == 1;
    load_filter_kernel(device_, unguided_[is_grey], bilateral_module(),
                       is_grey ? "bilateral_grey" : "bilateral_color");
    device_.launch(unguided_[is_grey], tiles_of(layout_).moving(bytes), guide.data, guide.layout,
                   pixels_.device(), layout_, plan_bilateral(job_));
  }

  void launch_lattice(const FilterInput& input, bool is_guide_new) {
    const PlannedLattice planned = plan_lattice(job_, input.guide);
    const bool needs_guide = !job_.is_table_on_host || !input.values;
    const DeviceRaster guide = needs_guide ? guide_.send(input.guide, is_guide_new) : DeviceRaster{};
    const DeviceRaster values = input.values ? values_.send(*input.values, true) : guide;
    if (job_.is_table_on_host) {
      lattice_.build_on_host(planned, input.guide);
    } else if (is_guide_new) {
      lattice_.build(planned, guide);
    }
    const float largest = std::max(-input.filtered().lowest, input.filtered().highest);
    sums_.launch(job_, lattice_, values, largest, {pixels_.device(), layout_});
  }

  FilterJob job_;
  TimedDevice& device_;
  RasterUpload guide_;
  RasterUpload values_;
  std::array<Kernel<Memory, RasterLayout, Memory, RasterLayout, portable::BilateralPlan>, 2> unguided_;
  Kernel<Memory, RasterLayout, Memory, RasterLayout, Memory, RasterLayout, portable::BilateralPlan> guided_;
  DeviceLattice lattice_;
  DeviceLatticeSums sums_;
  Kernel<Memory, RasterLayout, Memory, int> to_frame_;
  RasterLayout layout_{};  // of the result launched last
  PerStep<RasterLayout> layouts_;
  Buffer pixels_;
  PerStep<Buffer> known_pixels_;
  RasterFrames host_frames_;
};

std::unique_ptr<PictureFilter> make_device_filter(const FilterJob& job, TimedDevice& device,
                                                  const DeviceFrames& frames) {
  return std::make_unique<DeviceFilter>(job, device, frames);
}

}  // namespace

void add_device_filter_methods(MethodRegistry& methods) {
  methods.add<PictureFilter, DeviceContext>("bilateral", make_device_filter);
  methods.add<PictureFilter, DeviceContext>("lattice", make_device_filter);
}

}  // namespace phaselens
