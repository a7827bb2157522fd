#include "core/ops/depth/task/depth_results.h"

#include <cmath>

#include "core/base/error.h"

namespace phaselens {
namespace {

const Activity kScore{Phase::host, "depth", "score"};
const Activity kWrite{Phase::host, "output", "write depth"};

std::optional<DepthScore> score_crop(ImageView<const float> metres, Image<float> truth) {
  std::transform(metres.data, metres.data + metres.size().area(), truth.pixels().begin(), truth.view().data,
                 [](float own, float right) { return own > 0 ? right : 0; });
  return score_depth(metres, truth.view());
}

void clear_where_missing(FrameResult& result) {
  std::ranges::transform(result.overlay.pixels(), result.output, result.overlay.view().data,
                         [](Rgba color, float metres) { return metres == 0 ? Rgba() : color; });
}

}  // namespace

DepthResults::DepthResults(DepthParams params, TaskContext context, const DepthInputs& inputs)
    : params_(std::move(params)), context_(std::move(context)), inputs_(inputs) {
  if (params_.view == DepthView::error && !params_.is_scored())
    throw Error(
        "The error view needs true depth. Choose it as Truth (--truth), or score against what Keep "
        "(--sample) leaves out.");
  if (!context_.out.empty()) output_.emplace(params_, context_, inputs_);
}

void DepthResults::take(const Frame& frame, const DepthFrame& measured, const DenseDepth& dense) {
  DepthFacts& facts = facts_[frame.index] = {.scale = measured.sparse.scale,
                                             .range = measured.range,
                                             .marked_missing = measured.sparse.marked_missing,
                                             .own_size = measured.sparse.own_size,
                                             .seconds_apart = measured.source.seconds_apart};
  if (measured.truth.metres.size().area() > 0) {
    const ScopedSpan span(context_.recorder, kScore);
    const Image<float>& truth = measured.truth.metres;
    facts.score = params_.crop == DepthCrop::none ? score_depth(dense.metres, truth.view())
                                                  : score_crop(dense.metres, truth);
  }
  if (context_.on_result) context_.on_result(show(frame, measured, dense));
  if (!output_) return;
  const ScopedSpan span(context_.recorder, kWrite);
  output_->write(frame, measured, dense);
}

void DepthResults::commit(FrameRange frames_done, StageReport& report) {
  if (output_) output_->commit(frames_done, report);
}

// A video keeps its first frame's colours. Pictures in a folder may have nothing to do with each other.
const DepthPalette& DepthResults::palette(const DepthFrame& measured) {
  const ClipInfo& clip = context_.clip.info();
  if (clip.frames == 1 || !clip.frame_files.empty()) return palette_.emplace(measured.sparse.metres);
  try {
    if (!palette_) palette_.emplace(inputs_.read_sparse(0, clip.size).metres);
  } catch (const Error&) {
    // Frames outside the range need not have depth.
    palette_.emplace(measured.sparse.metres);
  }
  return *palette_;
}

FrameResult DepthResults::show(const Frame& frame, const DepthFrame& measured, const DenseDepth& dense) {
  FrameResult result{frame.index, {dense.metres.data, dense.metres.data + frame.size().area()}};
  result.readout = Image<float>(frame.size());
  // There is no depth outside a network's crop.
  std::ranges::replace_copy(result.output, result.readout.view().data, 0.0F, NAN);
  result.readout_unit = "m";
  result.point_column = "depth_m";
  result.figures = depth_figures(facts_[frame.index]);
  const DepthView view = params_.view;
  const double opacity = params_.opacity;
  if (view == DepthView::sparse) show_samples(measured.sparse.metres, palette(measured), result);
  // A rendered video has no cloud, and shows this in its place.
  if (view == DepthView::dense || view == DepthView::cloud)
    show_depth(dense.metres, palette(measured), opacity, result);
  if (view == DepthView::confidence) show_confidence(dense.confidence, opacity, result);
  if (view == DepthView::error) {
    show_error(dense.metres, measured.truth.metres, params_.error_range, opacity, result);
    // Exported tracks keep their column of depth.
    if (context_.purpose == Purpose::preview) read_out_error(dense.metres, measured.truth.metres, result);
  }
  if (view != DepthView::sparse) clear_where_missing(result);
  if (view == DepthView::cloud)
    show_cloud(unproject(dense, frame, inputs_.intrinsics(frame.index, frame.size())), frame.size(), result);
  return result;
}

}  // namespace phaselens
