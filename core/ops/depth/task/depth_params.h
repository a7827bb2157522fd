#pragma once

#include "core/ops/depth/compute/depth_settings.h"

namespace phaselens {

enum class DepthView : std::uint8_t { sparse, dense, confidence, error, cloud };

enum class DepthCrop : std::uint8_t { none, bottom, centre };

struct DepthParams {
  explicit DepthParams(const Settings& settings)
      : job(depth_job(settings)),
        uses_network(settings.is("method", "model")),
        model(settings.text("model")),
        crop(settings.choice<DepthCrop>("crop")),
        sparse(settings.text("sparse")),
        truth(settings.text("truth")),
        calibration(settings.text("calib")),
        files(settings.files()),
        scale(settings.real("depth-scale")),
        truth_scale(settings.real("truth-scale") > 0 ? settings.real("truth-scale") : scale),
        kept_samples(settings.integer("sample")),
        writes_confidence(settings.is("write", "confidence")),
        view(settings.choice<DepthView>("view")),
        error_range(settings.real("error-range")),
        opacity(settings.real("opacity")) {}

  bool is_scored() const { return !truth.empty() || kept_samples > 0; }

  DepthJob job;
  bool uses_network;
  std::string model;
  DepthCrop crop;
  std::string sparse;
  std::string truth;
  std::string calibration;
  std::vector<std::string> files;
  // Stored units to the metre; 0 for the file kind's usual one.
  double scale;
  double truth_scale;
  int kept_samples;  // 0 for all
  bool writes_confidence;
  DepthView view;
  double error_range;  // in percent
  double opacity;
};

}  // namespace phaselens
