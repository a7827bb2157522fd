#include "core/ops/depth/task/depth_inputs.h"

#include <fmt/core.h>

#include <filesystem>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/formats/scan_projection.h"
#include "core/ops/depth/compute/depth_metrics.h"

namespace phaselens {
namespace {

constexpr double kUsualFocalLength = 0.8;
// The guided method's buffers, with the picture and the maps.
constexpr double kBytesPerPixel = 70;
constexpr std::size_t kLargestArea = std::size_t{1} << 26;

const std::string& sparse_path(const DepthParams& params) {
  if (params.sparse.empty()) {
    throw Error(
        "Depth completion needs measured depth to start from. Choose a depth file, or a folder with one "
        "for each frame, as Sparse depth (--sparse).");
  }
  return params.sparse;
}

void require_room(const std::string& picture, Size size) {
  if (size.area() <= kLargestArea &&
      static_cast<double>(size.area()) * kBytesPerPixel < usable_memory_bytes())
    return;
  throw Error(fmt::format("{}: {}x{} is too large to complete depth on. Crop it or scale it down.", picture,
                          size.width, size.height));
}

// Each value becomes a sample at the pixel that its centre falls on, where the nearest wins.
Image<float> lay_over(const Image<float>& metres, Size picture) {
  Image<float> samples(picture);
  const auto [width, height] = metres.size();
  const auto place = [](std::int64_t index, int from, int to) {
    return static_cast<int>((2 * index + 1) * to / (2 * std::int64_t{from}));
  };
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const float depth = metres.view().at(x, y);
      float& pixel = samples.view().at(place(x, width, picture.width), place(y, height, picture.height));
      if (depth > 0 && (pixel == 0 || depth < pixel)) pixel = depth;
    }
  }
  return samples;
}

}  // namespace

DepthInputs::DepthInputs(const DepthParams& params, const Clip& clip, FrameRange frames)
    : params_(params), clip_(clip.info()), sparse_(sparse_path(params), Partners::Role::depth, clip) {
  if (!params.truth.empty()) truth_.emplace(params.truth, Partners::Role::truth, clip);
  if (const std::string& path = params.calibration; !path.empty()) {
    std::error_code ignored;
    if (std::filesystem::is_directory(calibration_files(path).front(), ignored))
      calibrations_.emplace(path, Partners::Role::calibration, clip);
    if (!calibrations_) read_calibration(path, camera(frames.begin));
  }
  for (int frame = frames.begin; frame < frames.end && !clip_.is_live; ++frame) {
    sparse_.of(frame);
    if (truth_) truth_->of(frame);
  }
}

int DepthInputs::camera(int frame) const { return camera_of(describe_frame(clip_, frame)); }

std::string DepthInputs::calibration_of(int frame) const {
  if (calibrations_) return calibrations_->of(frame).path;
  const std::string sparse = sparse_.of(frame).path;
  return params_.calibration.empty() && is_scan_file(sparse) ? find_calibration_for(sparse)
                                                             : params_.calibration;
}

DepthMap DepthInputs::read_map(const Partners& files, double scale, int frame, Size picture) const {
  const Partner file = files.of(frame);
  const bool has_picture = !is_scan_file(describe_frame(clip_, frame));
  if (is_scan_file(file.path) && has_picture)
    return {project_scan(file.path, calibration_of(frame), camera(frame), picture)};
  DepthMap map = is_scan_file(file.path) ? DepthMap{view_scan(file.path, calibration_of(frame), picture)}
                                         : files.read(file, scale);
  const Size size = map.metres.size();
  if (size == picture) return map;
  // Sizes that are nearly the same come of cropping.
  if (!has_same_shape(size, picture) || std::abs(size.width - picture.width) < picture.width / 20) {
    throw Error(fmt::format(
        "{}: the sizes differ: it is {}x{}, but its picture ({}) is {}x{}. Give depth that is "
        "registered to the picture, at its size or scaled as a whole.",
        file.path, size.width, size.height, describe_frame(clip_, frame), picture.width, picture.height));
  }
  map.metres = lay_over(map.metres, picture);
  map.own_size = size;
  return map;
}

DepthMap DepthInputs::read_sparse(int frame, Size picture) const {
  require_room(describe_frame(clip_, frame), picture);
  const Partner file = sparse_.of(frame);
  DepthMap map = read_map(sparse_, params_.scale, frame, picture);
  if (std::ranges::any_of(map.metres.pixels(), [](float depth) { return depth > 0; })) return map;
  throw Error(fmt::format(
      "{}{}: no valid depth: {}", file.path, file.is_in_stack ? fmt::format(", map {}", file.item) : "",
      is_scan_file(file.path) ? "none of its points falls in the picture. Check the calibration."
                              : "every pixel is zero, negative, NaN or infinite. Use another file, or "
                                "leave the frame out with --frames."));
}

DepthFrame DepthInputs::read(int frame, Size picture) const {
  DepthFrame depth{sparse_.of(frame), read_sparse(frame, picture)};
  if (const int kept = params_.kept_samples; kept > 0) {
    depth.truth = depth.sparse;
    depth.sparse.metres = take_samples(depth.truth.metres, kept, frame);
  }
  if (!truth_) return depth;
  const Partner file = truth_->of(frame);
  depth.truth = read_map(*truth_, params_.truth_scale, frame, picture);
  if (measure_range(depth.truth.metres).pixels == 0)
    throw Error(file.path +
                ": no valid depth to score against. Use another file, or leave the frame out with --frames.");
  return depth;
}

Intrinsics DepthInputs::intrinsics(int frame, Size picture) const {
  if (const std::string path = calibration_of(frame); !path.empty())
    return read_calibration(path, camera(frame)).intrinsics_at(picture);
  const double focal_length = kUsualFocalLength * std::max(picture.width, picture.height);
  return {focal_length / clip_.pixel_aspect, focal_length, (picture.width - 1) / 2.0,
          (picture.height - 1) / 2.0};
}

std::vector<std::string> DepthInputs::files() const {
  std::vector<std::string> all = sparse_.files();
  const auto add = [&](const std::vector<std::string>& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  if (truth_) add(truth_->files());
  if (calibrations_) {
    add(calibrations_->files());
  } else if (!params_.calibration.empty()) {
    add(calibration_files(params_.calibration));
  } else {
    for (const std::string& scan : sparse_.files()) {
      const std::string found = is_scan_file(scan) ? find_calibration_for(scan) : "";
      if (!found.empty() && std::ranges::count(all, found) == 0) add(calibration_files(found));
    }
  }
  return all;
}

}  // namespace phaselens
