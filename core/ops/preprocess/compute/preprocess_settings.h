#pragma once

#include "core/base/frame_source.h"
#include "core/ops/preprocess/compute/preprocess_rules.h"
#include "core/pipeline/settings.h"

namespace phaselens {

using portable::PreprocessPlan;

const StageSpec& preprocess_spec();

// Throws Error if the crop does not fit the resized picture, or the tensor would be unreasonably large.
PreprocessPlan plan_preprocessing(const Settings& settings, Size picture);

// Given its sizes and its number of crops.
void place_crops(PreprocessPlan& plan);

// The floats that one frame gives.
inline std::size_t tensor_size(const PreprocessPlan& plan) {
  return Size{plan.crop_width, plan.crop_height}.area() * plan.crops * 3;
}

// Where a crop lies in the source picture, and the colour that marks it.
struct CropBox {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;
  Rgb color;
};

CropBox crop_box(const PreprocessPlan& plan, int crop);

portable::ColorRule color_rule(const Frame& frame);

// The frames of each clip, spread over `frames` as MMAction2 does for testing. Empty if the settings ask
// for every frame on its own.
std::vector<std::vector<int>> sample_clips(const Settings& settings, FrameRange frames);
std::vector<std::vector<int>> sample_clips(int count, int length, int interval, FrameRange frames);

}  // namespace phaselens
