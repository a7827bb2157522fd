#pragma once

#include "core/formats/calibration.h"
#include "core/formats/point_cloud_file.h"
#include "core/ops/depth/compute/depth_completer.h"
#include "core/run/frame_result.h"

namespace phaselens {

// Colours for depth, on a logarithmic scale between powers of two, so that like frames get the same one.
class DepthPalette {
 public:
  // Spans all but the map's few outliers. It must have some depth.
  explicit DepthPalette(const Image<float>& metres);

  Rgb color(float metres) const;
  ColorBar bar() const;

 private:
  float first_octave_;
  int octaves_;
};

// Each sets the overlay and its colour bar. Opacity runs from 0 to 1.
void show_samples(const Image<float>& sparse, const DepthPalette& palette, FrameResult& result);
void show_depth(ImageView<const float> metres, const DepthPalette& palette, double opacity,
                FrameResult& result);
void show_confidence(ImageView<const float> confidence, double opacity, FrameResult& result);
// Errors of `range` percent, either way, are the brightest.
void show_error(ImageView<const float> metres, const Image<float>& truth, double range, double opacity,
                FrameResult& result);

// Makes the error what is read under the cursor, on each of that view's dots.
void read_out_error(ImageView<const float> metres, const Image<float>& truth, FrameResult& result);

// A point for each pixel, row by row.
std::vector<PlyPoint> unproject(const DenseDepth& dense, const Frame& frame, const Intrinsics& camera);

// Leaves out the doubtful points, which would hang as veils between objects.
void show_cloud(std::span<const PlyPoint> points, Size picture, FrameResult& result);

}  // namespace phaselens
