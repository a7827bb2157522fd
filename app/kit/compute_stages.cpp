#include "app/kit/compute_stages.h"

#include "core/base/error.h"
#include "core/ops/depth/compute/depth_settings.h"
#include "core/ops/depth/compute/depth_stage.h"
#include "core/ops/filter/compute/filter_stage.h"
#include "core/ops/preprocess/compute/preprocess_stage.h"
#include "core/ops/sparse/compute/sparse_stage.h"
#include "core/ops/track/compute/track_stage.h"

namespace phaselens {
namespace {

const Activity kReadDepth{Phase::decode, "depth", "read depth"};

}  // namespace

ComputeStages::ComputeStages(const KitPipeline& pipeline, Size picture, bool keeps_results,
                             Recorder& recorder)
    : setup_(pipeline.setup), picture_(picture), keeps_results_(keeps_results), recorder_(recorder) {
  using Maker = std::unique_ptr<Stage> (ComputeStages::*)(const Settings&);
  static const std::map<std::string, Maker> makers{{"track", &ComputeStages::make_track},
                                                   {"filter", &ComputeStages::make_filter},
                                                   {"depth", &ComputeStages::make_depth},
                                                   {"sparse", &ComputeStages::make_sparse},
                                                   {"preprocess", &ComputeStages::make_preprocess}};
  for (const Settings& settings : setup_.stages) {
    const std::string& id = settings.spec().id;
    Stage& stage = *(by_id_[id] = (this->*makers.at(id))(settings));
    stage.set_name(Label(id));
    if (const std::string_view input = setup_.input_of(id); !input.empty())
      stage.read_from(*by_id_.at(std::string(input)), PipelineParams::from(setup_.pipeline).handoff);
    order_.push_back(&stage);
  }
}

void ComputeStages::keep(const std::string& stage, std::span<const float> values) {
  results_.frames[stage].emplace_back(values.begin(), values.end());
}

std::unique_ptr<Stage> ComputeStages::make_track(const Settings& settings) {
  results_.tracks = empty_tracks(setup_.queries.size(), setup_.frames);
  return std::make_unique<TrackStage>(
      setup_.queries, setup_.frames, TrackSettings::from(settings),
      [this](int query, int frame, const TrackSample& sample) { results_.tracks[query].set(frame, sample); });
}

std::unique_ptr<Stage> ComputeStages::make_filter(const Settings& settings) {
  FilterJob job = filter_job(settings);
  job.is_rounded = true;
  job.is_read_back = keeps_results_;
  return std::make_unique<FilterStage>(
      job, setup_.frames, FilterStage::Feed{[](const Frame& frame) { return FilterInput{raster_of(frame)}; }},
      [this](int /*frame*/, const FilterInput& /*input*/, const FilterResult& result) {
        if (keeps_results_) keep("filter", to_floats(result.pixels));
      });
}

std::unique_ptr<Stage> ComputeStages::make_depth(const Settings& settings) {
  const std::string& path = settings.text("sparse");
  const NpyFile file(path);
  const std::array sides{setup_.frames.end, picture_.height, picture_.width};
  if (file.shape() != Shape(sides.begin(), sides.end()))
    throw Error(path + ": it does not belong to the kit's clip. Unpack the kit again.");
  scans_.assign(setup_.frames.end, {Image<float>(picture_), {}});

  DepthJob job = depth_job(settings);
  job.reads_depth = keeps_results_;
  job.reads_confidence = false;
  auto stage = std::make_unique<DepthStage>(
      job, setup_.frames,
      [this](const Frame& frame) {
        const Scan& scan = scans_[frame.index];
        return SparseDepth(scan.metres, scan.packed ? &*scan.packed : nullptr);
      },
      [this](const Frame& /*frame*/, const DenseDepth& depth) {
        if (keeps_results_) keep("depth", {depth.metres.data, picture_.area()});
      });
  stage->read_ahead_with([this, file, &reader = *stage](const Frame& frame, const Lane& lane, int step) {
    const ScopedSpan span(recorder_, kReadDepth, lane, step);
    Scan& scan = scans_[frame.index];
    file.read(frame.index * picture_.area(), {scan.metres.view().data, picture_.area()});
    if (reader.takes_packed_samples()) scan.packed = pack_samples(scan.metres);
  });
  return stage;
}

std::unique_ptr<Stage> ComputeStages::make_sparse(const Settings& settings) {
  SparseJob job{picture_, kit_layers(settings)};
  if (!settings.is_on("dense")) {
    job.grids = {make_grid(picture_, settings.integer("block"), job.stack.margin(), {})};
    job.mask = MaskOrigin::motion;
    job.motion_threshold = settings.integer("threshold");
  }
  if (keeps_results_) job.read_back = SparseReadBack::output;
  return std::make_unique<SparseStage>(
      std::move(job), setup_.frames,
      SparseStage::Links{.sink = [this](int /*frame*/, const SparseResult& result) {
        if (keeps_results_) keep("sparse", result.output);
      }});
}

std::unique_ptr<Stage> ComputeStages::make_preprocess(const Settings& settings) {
  PreprocessStage::Sink sink;
  if (keeps_results_) sink = [this](int /*frame*/, std::span<const float> got) { keep("preprocess", got); };
  return std::make_unique<PreprocessStage>(settings, picture_, setup_.frames, sink);
}

LayerStack kit_layers(const Settings& sparse) {
  LayerStack stack =
      seeded_layers(3, {sparse.integer("width"), sparse.integer("depth"), sparse.integer("kernel"),
                        static_cast<unsigned>(sparse.integer("seed"))});
  stack.layers.back().has_relu = sparse.is_on("relu");
  return stack;
}

}  // namespace phaselens
