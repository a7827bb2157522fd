#include "core/ops/sparse/sparse.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "core/base/error.h"
#include "core/formats/file_names.h"
#include "core/formats/npy.h"
#include "core/formats/output_file.h"
#include "core/inference/model_file.h"
#include "core/ops/sparse/compute/sparse_stage.h"
#include "core/ops/sparse/task/sparse_picture.h"
#include "core/ops/sparse/task/sparse_setup.h"
#include "core/ops/sparse/task/sparse_spec.h"
#include "core/ops/sparse/task/sparse_studies.h"
#include "core/run/operator.h"

namespace phaselens {
namespace {

const Activity kReadMask{Phase::decode, "sparse", "read mask"};
const Activity kReadFrameBefore{Phase::decode, "sparse", "decode the frame before"};
const Activity kWriteOutput{Phase::host, "output", "write tensor"};

class SparseTask final : public StageTask {
 public:
  SparseTask(const Settings& settings, TaskContext context)
      : params_(settings), context_(std::move(context)) {
    const SparseSetup setup(params_, context_.clip);
    auto [job, masks] = params_.is_dense ? SparseSetup::Masked{setup.dense_job(), nullptr}
                                         : setup.masked_job(context_.networks);
    masks_ = std::move(masks);
    job.is_timed = context_.purpose == Purpose::measure;
    if (!context_.out.empty()) job.read_back = SparseReadBack::output;
    if (context_.on_result) job.read_back = SparseReadBack::everything;
    SparseStage::Links links = make_links(job);
    links.has_exact_input = setup.has_exact_input();
    stage_.emplace(std::move(job), context_.frames, std::move(links));
    if (!context_.out.empty()) open_output();
  }

  Stage& stage() override { return *stage_; }
  std::vector<std::string> files() const override { return masks_ ? masks_->files() : StageTask::files(); }

  StageReport finish(FrameRange frames_done) override {
    if (file_ && frames_done != context_.frames) {
      throw Error(
          fmt::format("{}: only {} of the frames for {} came before the stream stopped. Ask for fewer.",
                      context_.clip.info().path, frames_done.count(), context_.out));
    }
    if (file_) file_->commit();
    const SparseJob& job = stage_->job();
    StageReport report{fmt::format("Layers   {}\nOutput   float32 {}{}\n", describe_layers(job.stack),
                                   describe_shape(output_shape(frames_done)),
                                   job.is_dense() ? ", dense" : "")};
    if (!job.is_dense() && !active_blocks_.empty()) report_blocks(report);
    return report;
  }

 private:
  SparseStage::Links make_links(const SparseJob& job) {
    SparseStage::Links links;
    links.sink = [this](int frame, const SparseResult& result) { take(frame, result); };
    if (masks_) {
      links.begin = [this](Backend& backend) { masks_->begin(backend); };
      links.look_at = [this](const Frame& frame) { masks_->look_at(frame); };
      links.mask_at = [this](int frame) {
        const ScopedSpan span(context_.recorder, kReadMask);
        return masks_->at(frame);
      };
    }
    if (!job.finds_motion() || context_.clip.info().is_live) return links;
    // The window has the frame before at hand. In a timed run it would be a step with almost no work.
    links.leads_in = static_cast<bool>(context_.on_result);
    if (!links.leads_in && context_.frames.begin > 0) links.frame_before = [this] { return frame_before(); };
    return links;
  }

  Frame frame_before() {
    if (!frame_before_) {
      const ScopedSpan span(context_.recorder, kReadFrameBefore);
      frame_before_ = context_.clip.make_reader(0)->read(context_.frames.begin - 1, {});
    }
    context_.clip.info().require_own_size(*frame_before_);
    return *frame_before_;
  }

  Shape output_shape(FrameRange frames) const {
    const SparseJob& job = stage_->job();
    const std::array sides{frames.count(), job.stack.outputs(), job.size.height, job.size.width};
    return {sides.begin(), sides.end()};
  }

  void open_output() {
    if (context_.frames.end == kEndlessFrames) {
      throw Error(context_.clip.info().path +
                  ": a live stream has no length to size the output by. Give one, as in --frames 0:300.");
    }
    const std::string header = npy_header(output_shape(context_.frames));
    header_bytes_ = header.size();
    require_ending_suits(context_.out, FileFormat::npy);
    file_.emplace(context_.out);
    file_->require_room(header_bytes_ +
                        context_.frames.count() * stage_->job().output_values() * sizeof(float));
    file_->write_at(0, header);
  }

  void take(int frame, const SparseResult& result) {
    const std::size_t item = frame - context_.frames.begin;
    active_blocks_.resize(std::max(active_blocks_.size(), item + 1));
    active_blocks_[item] = result.active_blocks;
    if (context_.on_result) context_.on_result(show_sparse(frame, result, stage_->job(), params_));
    if (!file_) return;
    const ScopedSpan span(context_.recorder, kWriteOutput);
    const std::string_view bytes(reinterpret_cast<const char*>(result.output.data()),
                                 result.output.size_bytes());
    // In pieces, since the file copies what it is given.
    constexpr std::size_t kPiece = 1 << 19;
    for (std::size_t done = 0; done < bytes.size(); done += kPiece)
      file_->write_at(header_bytes_ + item * bytes.size() + done, bytes.substr(done, kPiece));
  }

  void report_blocks(StageReport& report) const {
    const BlockGrid& grid = stage_->job().grids.front();
    const double mean = std::accumulate(active_blocks_.begin(), active_blocks_.end(), 0.0) /
                        static_cast<double>(active_blocks_.size());
    const Figure sparsity = sparsity_figure(mean, grid);
    report.lines +=
        fmt::format("Blocks   {0}x{0} in, {1}x{1} out; on average {2:.1f} of {3} active, sparsity {4}\n",
                    grid.side, grid.stride, mean, block_count(grid), sparsity.text);
    report.figures = {
        {sparsity.key, "Mean sparsity", sparsity.value, sparsity.text},
        {"blocks", "Blocks", static_cast<double>(block_count(grid)), std::to_string(block_count(grid))}};
    report.per_frame["active_blocks"] = active_blocks_;
    if (!masks_) return;
    if (const std::string mask = masks_->describe(); !mask.empty())
      report.lines += fmt::format("Mask     {}\n", mask);
    report.warnings = masks_->warnings();
    if (mean == 0 && is_model_path(params_.mask)) {
      report.warnings.push_back(params_.mask + ": it found nothing on any frame, so no block was active.");
    } else if (mean == 0 && !params_.has_brush_mask()) {
      report.warnings.push_back(fmt::format(
          "{}: no block was active on any frame. Masks run from 0 to 1, or black to white.", params_.mask));
    }
  }

  SparseParams params_;
  TaskContext context_;
  std::unique_ptr<MaskSource> masks_;
  std::optional<Frame> frame_before_;
  std::optional<SparseStage> stage_;
  std::optional<OutputFile> file_;
  std::size_t header_bytes_ = 0;
  std::vector<double> active_blocks_;  // for each frame
};

// One rectangle, for every frame.
void set_sparsity(Settings& settings, double percent, Size picture, const ScratchFolder& folder) {
  if (percent < 0 || percent > 100)
    throw Error(fmt::format("sparsity cannot be swept to {}. Keep it from 0 to 100.", percent));
  const std::string path = folder / "mask.npy";
  const double side = std::sqrt(1 - percent / 100);
  Image<float> mask(picture);
  for (int y = 0; y < std::lround(side * picture.height); ++y)
    std::fill_n(mask.view().row(y), std::lround(side * picture.width), 1.0F);
  OutputFile file(path);
  file.write(
      npy_header({1, static_cast<std::size_t>(picture.height), static_cast<std::size_t>(picture.width)}));
  file.write({reinterpret_cast<const char*>(mask.pixels().data()), mask.pixels().size() * sizeof(float)});
  file.commit();
  settings.set("mask", path);
}

}  // namespace

const Operator& sparse_operator() {
  static const Operator description{
      .spec = sparse_spec(),
      .help = "Convolve only the blocks that a mask marks, and time it",
      .out_help = "Writes the output, as a .npy of [N, C, H, W]",
      .outputs = {{"Convolved tensor as .npy", ".npy"}},
      .studies = {{"versus-dense", "Sparse against dense", study_versus_dense},
                  {"sweep", "Speed-up against sparsity", study_sweep}},
      .cures = {{"sync-stall", "mask-sync", "", "device", "Keep the mask's indices on the device"}},
      .savings = {{"Use a tighter mask"}},
      .sweep_axes = {{"sparsity", "sparsity, %", {0, 25, 50, 75, 90, 97}, set_sparsity}},
      .make_task = [](const Settings& settings, const TaskContext& context) -> std::unique_ptr<StageTask> {
        return std::make_unique<SparseTask>(settings, context);
      }};
  return description;
}

}  // namespace phaselens
