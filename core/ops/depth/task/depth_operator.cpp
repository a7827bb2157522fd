#include "core/ops/depth/depth.h"

#include <fmt/core.h>

#include <deque>
#include <utility>

#include "core/base/error.h"
#include "core/media/depth_recording.h"
#include "core/media/depth_scale.h"
#include "core/ops/depth/compute/depth_settings.h"
#include "core/ops/depth/compute/depth_stage.h"
#include "core/ops/depth/task/depth_network.h"
#include "core/ops/depth/task/depth_queue.h"
#include "core/ops/depth/task/depth_results.h"
#include "core/ops/depth/task/depth_source.h"

namespace phaselens {
namespace {

const Activity kCheck{Phase::host, "depth", "check depth"};

// A stage that reads this one shows its own result in place of this one's.
TaskContext for_own_results(TaskContext context) {
  if (context.is_read) context.on_result = {};
  return context;
}

class DepthTask final : public DepthSource {
 public:
  DepthTask(const Settings& settings, const TaskContext& context)
      : params_(settings),
        context_(context),
        inputs_(params_, context.clip, context.frames),
        results_(params_, for_own_results(context), inputs_) {
    const auto supply = [this](const Frame& frame) { return read(frame); };
    const auto sink = [this](const Frame& frame, const DenseDepth& dense) { collect(frame, dense); };
    if (params_.uses_network) {
      const auto camera = [this](const Frame& frame) {
        return inputs_.intrinsics(frame.index, frame.size());
      };
      network_.emplace(ModelFile(params_.model, context.networks.sessions), params_.crop, context.networks,
                       context.frames, supply, camera, sink);
    } else {
      DepthJob job = params_.job;
      job.reads_depth = results_.needs_depth();
      job.reads_confidence = results_.needs_confidence();
      stage_.emplace(job, context.frames, supply, sink);
    }
    stage().read_ahead_with([this](const Frame& frame, const Lane& lane, int step) {
      queue_.read_ahead(frame, lane, step, stage_ && stage_->takes_packed_samples());
    });
  }

  ForwardStage& stage() override { return network_ ? static_cast<ForwardStage&>(*network_) : *stage_; }
  std::vector<std::string> files() const override { return inputs_.files(); }

  StageReport finish(FrameRange frames_done) override {
    if (results_.facts().empty()) return {};
    StageReport report = depth_report(results_.facts());
    for (const std::string& doubt : {sparse_doubt_, truth_doubt_}) {
      if (!doubt.empty()) report.warnings.push_back(doubt);
    }
    if (const std::vector<std::string> unused = inputs_.left_over(); !unused.empty()) {
      report.warnings.push_back(fmt::format(
          "{}: it has no partner in {}, and was left out{}.", unused.front(), context_.clip.info().path,
          unused.size() > 1 ? fmt::format(", like {} more", unused.size() - 1) : ""));
    }
    if (params_.kept_samples > 0 && report.per_frame.empty())
      report.warnings.push_back(measured_.source.path +
                                ": thinning left no points to score against. Keep fewer.");
    if (params_.job.method == DepthMethod::fast &&
        params_.job.propagation_steps > depth_job(Settings(depth_spec())).propagation_steps) {
      report.warnings.emplace_back(
          "Propagation is part of the guided method, so the fast one ran without it.");
    }
    if (!network_ && params_.crop != DepthCrop::none)
      report.warnings.emplace_back("Only a network is run on a crop, so the whole picture was completed.");
    if (network_) {
      network_->report_tiling(report);
      warn_of_guesses(report.warnings);
    }
    results_.commit(frames_done, report);
    return report;
  }

  void expect_refined(const TaskContext& later) override {
    DepthParams params = params_;
    params.writes_confidence = false;
    if (refined_.emplace(params, later, inputs_).needs_confidence() && stage_) stage_->read_confidence();
  }

  bool needs_refined(const TaskContext& later) const override {
    return !later.out.empty() || later.on_result || params_.is_scored();
  }

  HandedDepth hand_on(const Frame& frame) override {
    return network_ ? network_->hand_on(frame) : stage_->hand_on();
  }

  void take_refined(ImageView<const float> metres) override {
    refined_->take(collected_, measured_, {network_ ? network_->within_crop(metres) : metres, confidence_});
  }

  StageReport finish_refined(FrameRange frames_done) override {
    StageReport report = refined_->facts().empty() ? StageReport() : refined_depth_report(refined_->facts());
    refined_->commit(frames_done, report);
    return report;
  }

 private:
  void warn_of_guesses(std::vector<std::string>& warnings) const {
    const std::string& model = params_.model;
    if (network_->needs_camera() && inputs_.calibration_of(results_.facts().begin()->first).empty())
      warnings.push_back(model +
                         ": it takes a camera matrix, and was given a guess. Give the true one (--calib).");
    const bool wants_confidence = params_.writes_confidence || params_.view == DepthView::confidence;
    if (wants_confidence && !network_->has_confidence())
      warnings.push_back(model + ": it has no output named confidence, so that is 1 everywhere.");
  }

  SparseDepth read(const Frame& frame) {
    const DepthFrame& measured = in_flight_.emplace_back(queue_.take(frame));
    const ScopedSpan span(context_.recorder, kCheck);
    if (!std::exchange(has_checked_scales_, true)) check_scales(frame, measured);
    return measured.samples();
  }

  void check_scales(const Frame& frame, const DepthFrame& measured) {
    // Only before thinning does depth show how dense it is.
    const bool is_thinned = params_.kept_samples > 0;
    sparse_doubt_ = doubt_scale(measured.source.path,
                                is_thinned ? inputs_.read_sparse(frame.index, frame.size()) : measured.sparse,
                                params_.scale > 0);
    if (params_.truth.empty()) return;
    const DepthRange sparse = measure_range(measured.sparse.metres);
    const DepthRange truth = measure_range(measured.truth.metres);
    constexpr float kTellingRatio = 3;
    if ((truth.nearest > kTellingRatio * sparse.nearest &&
         truth.farthest > kTellingRatio * sparse.farthest) ||
        (sparse.nearest > kTellingRatio * truth.nearest &&
         sparse.farthest > kTellingRatio * truth.farthest)) {
      truth_doubt_ = fmt::format(
          "{}: at scale {} the truth spans {:.4g} to {:.4g} m, unlike the sparse depth. Check --truth-scale.",
          params_.truth, measured.truth.scale, truth.nearest, truth.farthest);
    }
  }

  void collect(const Frame& frame, const DenseDepth& dense) {
    measured_ = std::move(in_flight_.front());
    in_flight_.pop_front();
    collected_ = frame;
    confidence_ = dense.confidence;
    results_.take(frame, measured_, dense);
  }

  DepthParams params_;
  TaskContext context_;
  DepthInputs inputs_;
  DepthQueue queue_{inputs_, context_.recorder};
  DepthResults results_;
  std::optional<DepthResults> refined_;
  std::optional<DepthStage> stage_;
  std::optional<DepthNetwork> network_;
  std::deque<DepthFrame> in_flight_;
  // Of the frame collected last.
  Frame collected_;
  DepthFrame measured_;
  ImageView<const float> confidence_;
  bool has_checked_scales_ = false;
  std::string sparse_doubt_;
  std::string truth_doubt_;
};

std::optional<FoundInputs> find_inputs(const std::string& path, bool is_asked) {
  const std::optional<DepthRecording> found = find_depth_recording(path, is_asked);
  if (!found) return std::nullopt;
  Settings settings(depth_spec());
  settings.set("sparse", found->depth).set("truth", found->truth).set("calib", found->calibration);
  settings.set("depth-scale", fmt::format("{}", found->scale));
  // With no picture to guide or to show through, the measurements are what there is to see.
  if (!found->has_pictures) settings.set("method", "fast").set("view", "sparse");
  return FoundInputs{found->input, !found->has_pictures, settings, describe_partners(*found)};
}

}  // namespace

const Operator& depth_operator() {
  static const Operator description{
      .spec = depth_spec(),
      .help = "Make sparse depth dense, guided by the picture, and time it",
      .input_flag = "--image",
      .out_help = "Writes the result: a 16-bit .png, .npy in metres, a .ply point cloud, or a folder of PNGs",
      .outputs = {{"Depth as 16-bit PNG", ".png"}, {"Depth as .npy", ".npy"}, {"Point cloud as PLY", ".ply"}},
      .takes = {"picture"},
      .gives = "depth",
      .find_inputs = find_inputs,
      .savings = {{"Use the fast method", "guided"}},
      .make_task = [](const Settings& settings, const TaskContext& context) -> std::unique_ptr<StageTask> {
        return std::make_unique<DepthTask>(settings, context);
      }};
  return description;
}

}  // namespace phaselens
