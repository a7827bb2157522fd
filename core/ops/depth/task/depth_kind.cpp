#include "core/ops/depth/task/depth_kind.h"

#include <fmt/core.h>

#include <deque>

#include "core/base/error.h"
#include "core/ops/depth/compute/depth_settings.h"
#include "core/ops/depth/compute/depth_stage.h"
#include "core/ops/depth/task/depth_figures.h"
#include "core/ops/depth/task/depth_network.h"
#include "core/ops/depth/task/depth_output.h"
#include "core/ops/depth/task/depth_queue.h"
#include "core/ops/depth/task/depth_views.h"

namespace phaselens {
namespace {

const Activity kCheck{Phase::host, "depth", "check depth"};
const Activity kScore{Phase::host, "depth", "score"};
const Activity kWrite{Phase::host, "output", "write depth"};

class DepthTask final : public StageTask {
 public:
  DepthTask(const Settings& settings, const TaskContext& context)
      : settings_(settings), context_(context), inputs_(settings, context.clip.info(), context.frames) {
    const bool is_scored = !settings.text("truth").empty() || settings.integer("sample") > 0;
    if (settings.text("view") == "error" && !is_scored)
      throw Error(
          "The error view needs true depth. Choose it as Truth (--truth), or thin a dense map (--sample).");
    if (!context.out.empty()) output_.emplace(settings_, context_, inputs_);
    const auto supply = [this](const Frame& frame) { return read(frame); };
    const auto sink = [this](const Frame& frame, const DenseDepth& dense) { collect(frame, dense); };
    if (settings.text("method") == "model") {
      const auto camera = [this](const Frame& frame) {
        return inputs_.intrinsics(frame.index, frame.size());
      };
      network_.emplace(ModelFile(settings.text("model"), context.networks.sessions), context.networks,
                       context.frames, supply, camera, sink);
    } else {
      DepthJob job = depth_job(settings);
      job.reads_depth = context.on_result || output_ || is_scored;
      job.reads_confidence = context.on_result || (output_ && output_->needs_confidence());
      stage_.emplace(job, context.frames, supply, sink);
    }
    stage().read_ahead_with([this](const Frame& frame, const Lane& lane, int step) {
      queue_.read_ahead(frame, lane, step, stage_ && stage_->takes_packed_samples());
    });
  }

  ForwardStage& stage() override { return network_ ? static_cast<ForwardStage&>(*network_) : *stage_; }
  std::vector<std::string> files() const override { return inputs_.files(); }

  StageReport finish(FrameRange frames_done) override {
    if (facts_.empty()) return {};
    StageReport report = depth_report(facts_);
    for (const std::string& doubt : {sparse_doubt_, truth_doubt_}) {
      if (!doubt.empty()) report.warnings.push_back(doubt);
    }
    if (const std::vector<std::string> unused = inputs_.left_over(); !unused.empty()) {
      report.warnings.push_back(fmt::format(
          "{}: it has no partner in {}, and was left out{}.", unused.front(), context_.clip.info().path,
          unused.size() > 1 ? fmt::format(", like {} more", unused.size() - 1) : ""));
    }
    if (settings_.integer("sample") > 0 && report.per_frame.empty())
      report.warnings.push_back(measured_.source.path +
                                ": thinning left no points to score against. Keep fewer.");
    if (settings_.text("method") == "fast" &&
        settings_.integer("propagate") > Settings(depth_spec()).integer("propagate")) {
      report.warnings.emplace_back(
          "Propagation is part of the guided method, so the fast one ran without it.");
    }
    if (network_) warn_of_guesses(report.warnings);
    if (output_) output_->commit(frames_done, report);
    return report;
  }

 private:
  void warn_of_guesses(std::vector<std::string>& warnings) const {
    const std::string& model = settings_.text("model");
    if (network_->needs_camera() && inputs_.calibration_of(facts_.begin()->first).empty())
      warnings.push_back(model +
                         ": it takes a camera matrix, and was given a guess. Give the true one (--calib).");
    const bool wants_confidence =
        settings_.text("write") == "confidence" || settings_.text("view") == "confidence";
    if (wants_confidence && !network_->has_confidence())
      warnings.push_back(model + ": it has no output named confidence, so that is 1 everywhere.");
  }

  SparseDepth read(const Frame& frame) {
    const DepthFrame& measured = in_flight_.emplace_back(queue_.take(frame));
    const ScopedSpan span(context_.recorder, kCheck);
    if (facts_.empty()) check_scales(frame, measured);
    facts_[frame.index] = {measured.sparse.scale, measured.range};
    return measured.samples();
  }

  void check_scales(const Frame& frame, const DepthFrame& measured) {
    // Only before thinning does depth show how dense it is.
    const bool is_thinned = settings_.integer("sample") > 0;
    sparse_doubt_ = doubt_scale(measured.source.path,
                                is_thinned ? inputs_.read_sparse(frame.index, frame.size()) : measured.sparse,
                                settings_.real("depth-scale") > 0);
    if (settings_.text("truth").empty()) return;
    const DepthRange sparse = measure_range(measured.sparse.metres);
    const DepthRange truth = measure_range(measured.truth.metres);
    constexpr float kTellingRatio = 3;
    if ((truth.nearest > kTellingRatio * sparse.nearest &&
         truth.farthest > kTellingRatio * sparse.farthest) ||
        (sparse.nearest > kTellingRatio * truth.nearest &&
         sparse.farthest > kTellingRatio * truth.farthest)) {
      truth_doubt_ = fmt::format(
          "{}: at scale {} the truth spans {:.4g} to {:.4g} m, unlike the sparse depth. Check --truth-scale.",
          settings_.text("truth"), measured.truth.scale, truth.nearest, truth.farthest);
    }
  }

  void collect(const Frame& frame, const DenseDepth& dense) {
    measured_ = std::move(in_flight_.front());
    in_flight_.pop_front();
    if (measured_.truth.metres.size().area() > 0) {
      const ScopedSpan span(context_.recorder, kScore);
      facts_[frame.index].score = score_depth(dense.metres, measured_.truth.metres.view());
    }
    if (context_.on_result) context_.on_result(show(frame, dense));
    if (!output_) return;
    const ScopedSpan span(context_.recorder, kWrite);
    output_->write(frame, measured_, dense);
  }

  // A video keeps its first frame's colours. Pictures in a folder may have nothing to do with each other.
  const DepthPalette& palette() {
    const ClipInfo& clip = context_.clip.info();
    if (clip.frames == 1 || !clip.frame_files.empty()) return palette_.emplace(measured_.sparse.metres);
    try {
      if (!palette_) palette_.emplace(inputs_.read_sparse(0, clip.size).metres);
    } catch (const Error&) {
      // Frames outside the range need not have depth.
      palette_.emplace(measured_.sparse.metres);
    }
    return *palette_;
  }

  FrameResult show(const Frame& frame, const DenseDepth& dense) {
    FrameResult result{frame.index, {dense.metres.data, dense.metres.data + frame.size().area()}};
    result.readout = Image<float>(frame.size());
    std::ranges::copy(result.output, result.readout.view().data);
    result.readout_unit = "m";
    result.track_column = "depth_m";
    result.figures = depth_figures(facts_[frame.index]);
    const std::string& view = settings_.text("view");
    const double opacity = settings_.real("opacity");
    if (view == "sparse") show_samples(measured_.sparse.metres, palette(), result);
    // A rendered video has no cloud, and shows this in its place.
    if (view == "dense" || view == "cloud") show_depth(dense.metres, palette(), opacity, result);
    if (view == "confidence") show_confidence(dense.confidence, opacity, result);
    if (view == "error") show_error(dense.metres, measured_.truth.metres, opacity, result);
    if (view == "cloud")
      show_cloud(unproject(dense, frame, inputs_.intrinsics(frame.index, frame.size())), frame.size(),
                 result);
    return result;
  }

  Settings settings_;
  TaskContext context_;
  DepthInputs inputs_;
  DepthQueue queue_{inputs_, context_.recorder};
  std::optional<DepthOutput> output_;
  std::optional<DepthStage> stage_;
  std::optional<DepthNetwork> network_;
  std::deque<DepthFrame> in_flight_;
  DepthFrame measured_;  // of the frame collected last
  std::map<int, DepthFacts> facts_;
  std::string sparse_doubt_;
  std::string truth_doubt_;
  std::optional<DepthPalette> palette_;
};

}  // namespace

const StageKind& depth_kind() {
  static const StageKind kind{
      .spec = depth_spec(),
      .help = "Make sparse depth dense, guided by the picture, and time it",
      .input_flag = "--image",
      .out_help = "Writes the result: a 16-bit .png, .npy in metres, a .ply point cloud, or a folder of PNGs",
      .outputs = {{"Depth as 16-bit PNG", ".png"}, {"Depth as .npy", ".npy"}, {"Point cloud as PLY", ".ply"}},
      .make_task = [](const Settings& settings, const TaskContext& context) -> std::unique_ptr<StageTask> {
        return std::make_unique<DepthTask>(settings, context);
      }};
  return kind;
}

}  // namespace phaselens
