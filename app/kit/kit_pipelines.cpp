#include "app/kit/kit_pipelines.h"

#include "app/kit/y4m_file.h"
#include "core/ops/depth/compute/depth_settings.h"
#include "core/ops/filter/compute/filter_settings.h"
#include "core/ops/preprocess/compute/preprocess_settings.h"
#include "core/ops/sparse/task/sparse_spec.h"
#include "core/ops/track/compute/track_settings.h"

namespace phaselens {
namespace {

Settings with(Settings settings, std::string_view name, std::string_view value) {
  return std::move(settings.set(name, value));
}

std::vector<Query> grid_queries(Size picture, int side) {
  const Region whole{0, 0, static_cast<float>(picture.width), static_cast<float>(picture.height)};
  std::vector<Query> queries;
  for (const Anchor& anchor : grid_anchors(whole, side, 0))
    queries.push_back({std::to_string(queries.size()), anchor});
  return queries;
}

}  // namespace

std::vector<KitPipeline> kit_pipelines(const KitClip& clip) {
  const ClipInfo info = Y4mSource(clip.video).info();
  const Settings robust = with(Settings(track_spec()), "method", "robust");
  const Settings fast = with(robust, "method", "fast");
  const Settings bilateral = with(Settings(filter_spec()), "sigma-space", clip.small ? "1" : "4");
  const Settings lattice = with(with(bilateral, "method", "lattice"), "sigma-space", "16");
  const Settings guided = with(Settings(depth_spec()), "sparse", clip.sparse_depth);
  const Settings filled = with(guided, "method", "fast");
  const Settings sparse = with(Settings(sparse_spec()), "width", clip.small ? "2" : "16");
  Settings fused(preprocess_spec());
  if (clip.small) fused.set("size", "18").set("crop-size", "14");

  std::vector<KitPipeline> pipelines;
  const auto add = [&](std::string name, std::vector<Settings> stages) -> Setup& {
    Setup setup;
    setup.frames = info.all_frames();
    setup.stages = std::move(stages);
    if (setup.find(track_spec().id) != nullptr) setup.queries = grid_queries(info.size, clip.small ? 2 : 24);
    return pipelines.emplace_back(KitPipeline{std::move(name), clip, std::move(setup)}).setup;
  };
  add("track-fast", {fast});
  add("track-robust", {robust});
  add("filter-bilateral", {bilateral});
  add("filter-lattice", {lattice});
  add("depth-fast", {filled});
  add("depth-guided", {guided});
  add("sparse-motion", {sparse});
  add("sparse-dense", {with(sparse, "dense", "on")});
  add("preprocess-fused", {fused});
  add("preprocess-steps", {with(fused, "fusion", "steps")});
  add("filter-then-track", {bilateral, fast}).inputs[track_spec().id] = filter_spec().id;
  add("all-in-flight", {fast, lattice, filled, sparse, fused}).pipeline.set("in-flight", "3");
  return pipelines;
}

}  // namespace phaselens
