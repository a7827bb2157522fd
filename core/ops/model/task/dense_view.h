#pragma once

#include "core/base/clicked_point.h"
#include "core/ops/model/task/dense_map.h"
#include "core/pipeline/settings.h"
#include "core/run/frame_result.h"

namespace phaselens {

struct DenseViewParams {
  enum class Kind : std::uint8_t { automatic, labels, heat, channel, components, similarity };

  explicit DenseViewParams(const Settings& settings)
      : kind(settings.choice<Kind>("view")),
        channel(settings.integer("channel")),
        point(parse_clicked_point(settings.text("point"))),
        opacity(settings.real("opacity")) {}

  Kind kind;
  int channel;
  std::optional<ClickedPoint> point;
  double opacity;
  // The feature under a point that has a frame, once it is known.
  std::vector<float> clicked_feature;
};

// Labels with their shares of the picture, principal components, or a heat map with its colour bar, as the
// settings ask.
FrameResult show_dense(int frame, const DenseMap& map, const ModelFile& model, const DenseViewParams& params);

}  // namespace phaselens
