#pragma once

#include <opencv2/core.hpp>

#include "core/base/memory_source.h"
#include "core/media/frame_index.h"
#include "core/media/rgb_converter.h"
#include "core/ops/filter/compute/filter_stage.h"
#include "core/pipeline/pipeline.h"

namespace phaselens::test {

// Of bytes or floats. It keeps the pixels alive.
inline Raster raster_from(const cv::Mat& picture) {
  const Size size{picture.cols, picture.rows};
  const auto owner = std::make_shared<cv::Mat>(picture.clone());
  Raster raster = packed_raster(plain_layout(size, picture.channels(), portable::kPackedBytes), owner->data);
  if (picture.depth() == CV_32F) {
    *owner = cv::Mat(owner->reshape(1, static_cast<int>(size.area())).t());
    raster = raster_of({owner->ptr<float>(), owner->total()}, size);
  }
  raster.owner = owner;
  return raster;
}

// As floats, with the channels of a pixel together.
inline cv::Mat mat_from(const Raster& raster) {
  const cv::Mat planes = cv::Mat(to_floats(raster), true).reshape(1, raster.layout.channels);
  return cv::Mat(planes.t()).reshape(raster.layout.channels, raster.layout.height);
}

// As RGB.
inline cv::Mat read_picture(const std::string& path) {
  RgbConverter converter;
  const ImageView<Rgb> rgb = converter.to_rgb(read_first_frame(path));
  return cv::Mat(rgb.height, rgb.width, CV_8UC3, rgb.data, rgb.stride).clone();
}

// Bytes from 0 to 255, or floats from 0 to 1.
inline cv::Mat noise(Size size, int type, int seed) {
  cv::Mat values(size.height, size.width, type);
  cv::RNG(seed).fill(values.reshape(1), cv::RNG::UNIFORM, 0, values.depth() == CV_8U ? 256 : 1);
  return values;
}

inline FilterJob lattice_job(double sigma_space, double sigma_color) {
  return {.method = FilterMethod::lattice, .sigma_space = sigma_space, .sigma_color = sigma_color};
}

// A run with a step for each input.
inline Profile run_filter(Backend& backend, const FilterJob& job, const std::vector<FilterInput>& inputs,
                          FilterStage::Sink sink, int threads = 0) {
  MemorySource source(std::vector(inputs.size(), grey_frame(Image<std::uint8_t>({2, 2}))));
  FilterStage stage(job, source.info().all_frames(),
                    {[&](const Frame& frame) { return inputs[frame.index]; }, false}, std::move(sink));
  Recorder recorder;
  run_pipeline(source, backend, std::array<Stage*, 1>{&stage}, {}, recorder,
               {.threads = threads, .prefetch = 0});
  return recorder.finish();
}

}  // namespace phaselens::test
