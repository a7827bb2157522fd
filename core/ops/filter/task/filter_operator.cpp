#include "core/ops/filter/filter.h"

#include <fmt/core.h>

#include <numeric>
#include <utility>

#include "core/base/error.h"
#include "core/media/resize.h"
#include "core/ops/depth/task/depth_source.h"
#include "core/ops/filter/task/filter_inputs.h"
#include "core/ops/filter/task/filter_output.h"
#include "core/ops/filter/task/filter_view.h"
#include "core/ops/filter/task/opencv_filter.h"

namespace phaselens {
namespace {

const Activity kWrite{Phase::host, "output", "write filtered frame"};

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Figure vertex_figure(double vertices) {
  return {"vertices", "Vertices", vertices, fmt::format("{:.0f}", vertices)};
}

Figure energy_figure(const char* key, double energy) {
  return {key, "S′W(1−S)", energy, fmt::format("{:.6g}", energy)};
}

// The settings that were changed, but belong to the other method.
std::vector<std::string> unused_settings(const Settings& settings) {
  std::vector<std::string> warnings;
  for (const Parameter& parameter : settings.spec().parameters) {
    if (parameter.is_view || settings.applies(parameter) ||
        settings.text(parameter.name) == parameter.default_value)
      continue;
    warnings.push_back(
        fmt::format("--{} has no effect with --method {}.", parameter.name, settings.text("method")));
  }
  return warnings;
}

Raster without_alpha(const Image<Rgba>& overlay) {
  Image<Rgb> picture(overlay.size());
  std::ranges::transform(overlay.pixels(), picture.view().data,
                         [](Rgba over) { return Rgb{over.r, over.g, over.b}; });
  return raster_of(std::move(picture));
}

class FilterTask final : public StageTask {
 public:
  FilterTask(const Settings& settings, const TaskContext& context)
      : settings_(settings),
        context_(context),
        inputs_(settings, context),
        output_(open_output()),
        job_(make_job()),
        view_(settings),
        stage_(job_, context.frames, inputs_.feed(),
               [this](int frame, const FilterInput& input, const FilterResult& result) {
                 take(frame, input, result);
               }) {
    if (context.is_read && (inputs_.has_values() || !job_.is_normalised))
      throw Error(
          "A later stage can read only a filtered picture, and not depth, values or plain sums. Have it read "
          "the source.");
    if (inputs_.depth() == nullptr) return;
    if (!job_.is_normalised)
      throw Error("Plain sums of depth are not metres. Turn Plain sums (--unnormalized) off.");
    inputs_.depth()->expect_refined(context);
  }

  Stage& stage() override { return stage_; }
  std::vector<std::string> files() const override { return inputs_.files(); }

  StageReport finish(FrameRange frames_done) override {
    if (output_) output_->commit();
    StageReport report =
        inputs_.depth() != nullptr ? inputs_.depth()->finish_refined(frames_done) : StageReport();
    const std::string depth_lines = std::exchange(report.lines, {});
    std::ranges::move(unused_settings(settings_), std::back_inserter(report.warnings));
    if (job_.method != FilterMethod::lattice) {
      report.lines = fmt::format("Filter   {}, radius {}\n", job_.method_name(), job_.radius);
    } else if (!vertices_.empty()) {
      report.figures.push_back(vertex_figure(mean_of(vertices_)));
      report.per_frame["vertices_per_frame"] = vertices_;
      report.lines = fmt::format("Filter   lattice, {} vertices a frame\n", report.figures.back().text);
    }
    if (job_.with_energy && !energies_.empty()) {
      report.figures.push_back(energy_figure("mean_energy", mean_of(energies_)));
      report.per_frame["energy"] = energies_;
      report.lines += fmt::format("Energy   S'W(1-S) is {} a frame\n", report.figures.back().text);
    }
    if (output_) report.lines += fmt::format("Wrote    {}\n", context_.out);
    report.lines += depth_lines;
    return report;
  }

 private:
  std::unique_ptr<FilterOutput> open_output() const {
    if (context_.out.empty() || inputs_.depth() != nullptr) return nullptr;
    std::vector<std::string> read = context_.clip.files();
    for (const std::vector<std::string>& more : {inputs_.files(), settings_.files()})
      read.insert(read.end(), more.begin(), more.end());
    return open_filter_output(context_, read);
  }

  FilterJob make_job() const {
    FilterJob job = filter_job(settings_);
    job.with_energy = inputs_.has_values() && inputs_.depth() == nullptr;
    job.is_rounded = !inputs_.has_values() && job.is_normalised && !context_.on_result &&
                     !(output_ && output_->takes_floats());
    job.is_read_back = output_ || context_.on_result ||
                       (inputs_.depth() != nullptr && inputs_.depth()->needs_refined(context_));
    job.guide_name = inputs_.guide_name();
    job.stop = context_.networks.stop;
    return job;
  }

  void take(int frame, const FilterInput& input, const FilterResult& result) {
    if (inputs_.depth() != nullptr) {
      inputs_.depth()->take_refined(packed_view(result.pixels.floats, result.pixels.size()));
    } else if (context_.on_result) {
      FrameResult shown = view_.show(frame, input, result.pixels);
      if (job_.method == FilterMethod::lattice) shown.figures.push_back(vertex_figure(result.vertices));
      if (job_.with_energy) shown.figures.push_back(energy_figure("energy", result.energy));
      context_.on_result(std::move(shown));
    }
    // A repeat gives the same again, and a preview is never reported on.
    if (context_.purpose == Purpose::preview || frame - context_.frames.begin < std::ssize(vertices_)) return;
    vertices_.push_back(result.vertices);
    energies_.push_back(result.energy);
    if (!output_) return;
    const ScopedSpan span(context_.recorder, kWrite);
    // What is no picture goes into a picture file as it is drawn.
    const bool is_drawn = !job_.is_rounded && !output_->takes_floats();
    output_->write(frame,
                   is_drawn ? without_alpha(view_.show(frame, input, result.pixels).overlay) : result.pixels);
  }

  Settings settings_;
  TaskContext context_;
  FilterInputs inputs_;
  std::unique_ptr<FilterOutput> output_;
  FilterJob job_;
  FilterView view_;
  FilterStage stage_;
  std::vector<double> vertices_;
  std::vector<double> energies_;
};

}  // namespace

const Operator& filter_operator() {
  static const Operator description{
      .spec = filter_spec(),
      .help = "Smooth a picture or values while keeping edges, and time it",
      .out_help = "Writes the result: .png, .npy, a video, or a folder of PNGs",
      .outputs = {{"Filtered picture as PNG", ".png"},
                  {"Filter's result as .npy", ".npy"},
                  {.title = "Filtered video", .ending = ".mp4", .is_of_every_frame = true}},
      .takes = {"depth"},
      .gives = "picture",
      .cures = {{"allocation", "table", "", "device", "Keep the table on the device"}},
      .savings = {{"Use a smaller space σ or radius", "bilateral"},
                  {"Use the lattice method, whose cost does not grow with the radius", "bilateral"},
                  {"Use larger σ, which give the lattice fewer vertices", "lattice"},
                  {"Use the bilateral method, which is ours", "opencv"}},
      .add_methods = add_opencv_filter,
      .make_task = [](const Settings& settings, const TaskContext& context) -> std::unique_ptr<StageTask> {
        return std::make_unique<FilterTask>(settings, context);
      }};
  return description;
}

}  // namespace phaselens
