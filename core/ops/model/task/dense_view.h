#pragma once

#include "core/ops/model/task/dense_map.h"
#include "core/pipeline/settings.h"
#include "core/run/frame_result.h"

namespace phaselens {

struct DenseViewParams {
  enum class Kind : std::uint8_t { automatic, labels, heat, channel };

  explicit DenseViewParams(const Settings& settings)
      : kind(settings.choice<Kind>("view")),
        channel(settings.integer("channel")),
        opacity(settings.real("opacity")) {}

  Kind kind;
  int channel;
  double opacity;
};

// Labels with their shares of the picture, or a heat map with its colour bar, as the settings ask.
FrameResult show_dense(int frame, const DenseMap& map, const ModelFile& model, const DenseViewParams& params);

}  // namespace phaselens
