#include "core/media/resize.h"

#include <opencv2/imgproc.hpp>

#include "core/media/opencv.h"

namespace phaselens {
namespace {

void resize_mat(const cv::Mat& from, const cv::Mat& to, Interpolation interpolation) {
  if (from.empty() || to.empty()) return;
  // INTER_NEAREST is half a pixel off. The exact kind counts in 16.16 fixed point, which longer sides
  // overflow.
  const int nearest = std::max(from.cols, from.rows) < 1 << 15 ? cv::INTER_NEAREST_EXACT : cv::INTER_NEAREST;
  const int blending = interpolation == Interpolation::area ? cv::INTER_AREA : cv::INTER_LINEAR;
  const std::unique_lock lock = lock_opencv();
  cv::resize(from, to, to.size(), 0, 0, interpolation == Interpolation::nearest ? nearest : blending);
}

}  // namespace

void resize_image(ImageView<const float> from, ImageView<float> to, Interpolation interpolation) {
  resize_mat(as_mat(from), as_mat(to), interpolation);
}

void resize_image(Plane from, ImageView<std::uint8_t> to, Interpolation interpolation) {
  resize_mat(as_mat(from), as_mat(to), interpolation);
}

}  // namespace phaselens
