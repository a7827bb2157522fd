#include "core/ops/filter/task/opencv_filter.h"

#include <opencv2/imgproc.hpp>

#include "core/media/opencv.h"
#include "core/ops/filter/compute/picture_filter.h"
#include "core/ops/filter/compute/raster_frames.h"

namespace phaselens {
namespace {

const Activity kFilter{Phase::kernel, "filter", "cv::bilateralFilter"};
const Activity kRearrange{Phase::host, "filter", "rearrange channels"};

std::vector<cv::Mat> float_planes(const float* values, const RasterLayout& layout) {
  const Size size{layout.width, layout.height};
  std::vector<cv::Mat> planes(layout.channels);
  for (std::size_t channel = 0; channel < planes.size(); ++channel)
    planes[channel] = wrap_pixels(size, CV_32F, values + channel * size.area(), size.width * sizeof(float));
  return planes;
}

// Filters a picture of packed bytes or of floats by its own edges.
class OpenCvFilter final : public PictureFilter {
 public:
  OpenCvFilter(FilterJob job, int threads, Recorder& recorder)
      : job_(std::move(job)), threads_(threads), recorder_(recorder), frames_(recorder, Phase::kernel) {}

  void launch(const FilterInput& input, bool /*is_guide_new*/) override {
    const cv::Mat picture = interleaved(input.guide);
    {
      const std::unique_lock lock = lock_opencv(threads_);
      const ScopedSpan span(recorder_, kFilter);
      cv::bilateralFilter(picture, filtered_, 2 * job_.radius + 1, job_.sigma_color, job_.sigma_space);
    }
    const RasterLayout layout = result_layout(job_, input);
    if (job_.is_rounded && filtered_.depth() == CV_8U) {
      result_ = packed_raster(layout, filtered_.data);
      return;
    }
    const ScopedSpan span(recorder_, kRearrange);
    filtered_.convertTo(converted_, job_.is_rounded ? CV_8U : CV_32F);
    if (!job_.is_rounded) {
      planar_.resize(converted_.total() * layout.channels);
      cv::split(converted_, float_planes(planar_.data(), layout).data());
    }
    result_ = packed_raster(layout, job_.is_rounded ? static_cast<void*>(converted_.data) : planar_.data());
  }

  Frame hand_on(Handoff /*handoff*/) override { return frames_.convert(result_); }
  FilterResult result() const override { return {result_}; }

 private:
  cv::Mat interleaved(const Raster& raster) {
    if (raster.floats == nullptr)
      return wrap_pixels(raster.size(), CV_8UC(raster.layout.channels), raster.planes[0].data,
                         raster.planes[0].stride);
    const ScopedSpan span(recorder_, kRearrange);
    cv::merge(float_planes(raster.floats, raster.layout), merged_);
    return merged_;
  }

  FilterJob job_;
  int threads_;
  Recorder& recorder_;
  RasterFrames frames_;
  cv::Mat merged_;
  cv::Mat filtered_;
  cv::Mat converted_;
  std::vector<float> planar_;
  Raster result_;
};

}  // namespace

void add_opencv_filter(MethodRegistry& methods) {
  methods.add<PictureFilter, CpuContext>(
      "opencv", [](const FilterJob& job, ThreadPool& pool, Recorder& recorder) {
        return std::make_unique<OpenCvFilter>(job, pool.threads(), recorder);
      });
}

}  // namespace phaselens
