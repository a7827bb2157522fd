#pragma once

#include "core/ops/model/task/dense_map.h"
#include "core/run/frame_result.h"

namespace phaselens {

// Labels with their shares of the picture, or a heat map with its colour bar, as the settings ask.
FrameResult show_dense(int frame, const DenseMap& map, const ModelFile& model, const Settings& settings);

}  // namespace phaselens
