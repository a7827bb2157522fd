#include "cuda/track/device_feature_matcher.h"

#include <cstring>

#include "cuda/track/track_features_module.h"

namespace phaselens {
namespace {

const Activity kStageFeatures{Phase::host, "track", "stage features"};
const Label kUploadFeatures = "upload features";

}  // namespace

DeviceFeatureMatcher::DeviceFeatureMatcher(const TrackSettings& settings, TimedDevice& device)
    : settings_(settings), device_(device), staged_(device) {
  const KernelModule& module = track_features_module();
  device.load(describe_, module, "describe_queries", portable::kTeamThreads, kStageFeatures.stage);
  device.load(cost_volume_, module, "cost_volume", portable::kVolumeThreads, kStageFeatures.stage);
  device.load(soft_argmax_, module, "soft_argmax", portable::kTeamThreads, kStageFeatures.stage);
}

void DeviceFeatureMatcher::upload(const FeatureMap& map) {
  grid_ = map.grid();
  const Buffer& staged = reserve(device_, staged_, map.bytes());
  device_.reserve(map_, map.bytes());
  {
    const ScopedSpan span(device_.recorder(), kStageFeatures);
    std::memcpy(staged.host<float>(), map.data(), map.bytes());
  }
  device_.upload(map_, staged, map.bytes(), kStageFeatures.stage, kUploadFeatures);
}

void DeviceFeatureMatcher::match(const Points& points) {
  const int cells = portable::cell_count(grid_);
  const std::size_t query_bytes = grid_.channels * sizeof(float);
  const std::size_t volume_bytes = cells * sizeof(float);
  device_.reserve(queries_, points.all * query_bytes);
  device_.reserve(volumes_, points.all * volume_bytes);
  settings_.for_each_chunk(points.placed, [&](int first, int count) {
    const Blocks blocks{divide_up(count, portable::kQueriesAtOnce),
                        divide_up(cells, portable::kVolumeThreads)};
    const std::size_t map_bytes = volume_bytes + static_cast<std::size_t>(cells) * grid_.channels;
    device_.launch(cost_volume_, blocks.moving(map_bytes + count * (query_bytes + volume_bytes)),
                   map_.device(), grid_, queries_.device(), first, first + count, volumes_.device());
    device_.launch(soft_argmax_, Blocks{count}.moving(count * volume_bytes), volumes_.device(), grid_,
                   points.layout, points.states, first, points.samples);
  });
  if (points.started == points.placed) return;
  device_.launch(describe_, {points.started - points.placed}, map_.device(), grid_, points.layout,
                 points.seeds, points.placed, queries_.device());
}

}  // namespace phaselens
