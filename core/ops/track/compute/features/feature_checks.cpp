#include "core/ops/track/compute/features/feature_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/memory_source.h"
#include "core/base/text.h"
#include "core/ops/track/compute/features/feature_follower.h"
#include "core/sample/moving_texture.h"

namespace phaselens {
namespace {

constexpr int kCellSide = 4;
// Neither the columns nor the channels fill whole lanes.
constexpr Size kCells{27, 13};
constexpr int kWaves = 45;
constexpr MovingTexture kScene{{kCells.width * kCellSide, kCells.height* kCellSide}, 13.3F, -1.4F};

// The sines and cosines of waves that move with the scene: their cosine falls off as a bell, a cell wide.
class MovingFeatures final : public FeatureFollower {
 public:
  using FeatureFollower::FeatureFollower;

 private:
  std::shared_ptr<const FeatureMap> features_of(const Frame& frame) override {
    std::vector<float> values;
    for (int row = 0; row < kCells.height; ++row) {
      for (int column = 0; column < kCells.width; ++column) {
        const Anchor origin =
            kScene.moved({frame.index, (column + 0.5F) * kCellSide, (row + 0.5F) * kCellSide}, 0);
        for (int wave = 0; wave < kWaves; ++wave) {
          const float frequency = 0.5F / kCellSide * std::sqrt(-2 * std::log((wave + 0.5F) / kWaves));
          const float phase =
              frequency * (origin.x * std::cos(2.4F * wave) + origin.y * std::sin(2.4F * wave));
          values.insert(values.end(), {std::sin(phase), std::cos(phase)});
        }
      }
    }
    return std::make_shared<FeatureMap>(values, kCells, true);
  }
};

}  // namespace

Outcome check_feature_matching(Subject& device, int points, int frames) {
  constexpr float kTolerance = 0.25F * kCellSide;
  std::vector<Frame> pictures{kScene.frame(0)};
  // Black and white in turn, so that the local flow finds nothing to hold on to either.
  for (int frame = 1; frame < frames; ++frame) {
    Image<std::uint8_t> blank(kScene.size);
    std::fill_n(blank.view().data, kScene.size.area(), frame % 2 * 255);
    pictures.push_back(grey_frame(std::move(blank)));
  }
  MemorySource source(std::move(pictures));
  const std::vector<Query> queries =
      scattered_queries({kScene.size.width / 2, kScene.size.height}, points, 12);
  float worst = 0;
  int wrong = 0;
  const TrackSettings settings{TrackMethod::features};
  MovingFeatures follower(settings);
  const auto score = [&](int query, int frame, const TrackSample& got) {
    const Anchor truth = kScene.moved(queries[query].at, frame);
    const float distance = std::hypot(got.x - truth.x, got.y - truth.y);
    wrong += !got.visible || !(distance < kTolerance);
    worst = std::max(worst, distance);
  };
  TrackStage stage(queries, {0, frames}, settings, score, &follower);
  Recorder recorder;
  run_pipeline(source, *device.open_backend(), std::array<Stage*, 1>{&stage}, {}, recorder, {});
  return {wrong == 0, fmt::format("{} wrong, at most {:.2f} px from the truth, with cells of {} px",
                                  counted(wrong, "sample"), worst, kCellSide)};
}

}  // namespace phaselens
