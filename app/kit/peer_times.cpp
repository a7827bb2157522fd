#include "app/kit/peer_times.h"

#include <fmt/core.h>

#include <sstream>

#include "app/kit/child_process.h"
#include "app/kit/compute_stages.h"
#include "app/kit/pipeline_runs.h"
#include "app/kit/y4m_file.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/output_file.h"
#include "core/formats/scratch_folder.h"
#include "core/ops/preprocess/compute/preprocess_settings.h"

namespace phaselens {
namespace {

Shape shape_of(std::initializer_list<int> sides) { return {sides.begin(), sides.end()}; }

// Its result on the first frame, on the cpu.
std::vector<float> first_result(KitPipeline pipeline, const DeviceCatalog& devices) {
  pipeline.setup.frames = {0, 1};
  return compute_results(pipeline, devices, "cpu").frames.begin()->second.front();
}

void write_planes(const ScratchFolder& folder, const Frame& frame) {
  for (const auto& [name, plane] : {std::pair{"y.npy", frame.y}, {"u.npy", frame.u}, {"v.npy", frame.v}}) {
    write_npy(folder / name, shape_of({plane.height, plane.width}),
              std::vector<float>(plane.data, plane.data + plane.size().area()));
  }
}

void write_preprocessing(const ScratchFolder& folder, const KitPipeline& pipeline, Size picture,
                         const DeviceCatalog& devices) {
  const Settings& settings = pipeline.setup.stages.front();
  const PreprocessPlan plan = plan_preprocessing(settings, picture);
  write_file(folder / "plan.json",
             fmt::format(R"({{"resized": [{}, {}], "corner": [{}, {}], "mean": [{}], "std": [{}]}})",
                         plan.resized_height, plan.resized_width, plan.top, plan.left, settings.text("mean"),
                         settings.text("std")));
  write_npy(folder / (pipeline.name + ".npy"), shape_of({3, plan.crop_height, plan.crop_width}),
            first_result(pipeline, devices));
}

void write_convolution(const ScratchFolder& folder, const KitPipeline& pipeline, Size picture,
                       const DeviceCatalog& devices) {
  const LayerStack stack = kit_layers(pipeline.setup.stages.front());
  for (std::size_t i = 0; i < stack.layers.size(); ++i) {
    const ConvolutionLayer& layer = stack.layers[i];
    write_npy(folder / fmt::format("weights-{}.npy", i),
              shape_of({layer.outputs, layer.inputs, layer.kernel, layer.kernel}), layer.weights);
    write_npy(folder / fmt::format("bias-{}.npy", i), shape_of({layer.outputs}), layer.bias);
  }
  write_npy(folder / (pipeline.name + ".npy"), shape_of({stack.outputs(), picture.height, picture.width}),
            first_result(pipeline, devices));
}

// A line of the script's answer; see its Row.
void take_row(const std::string& line, Tally& tally, KitTimes& times) {
  std::array<std::string, 7> cells;
  std::istringstream row(line);
  for (std::string& cell : cells) std::getline(row, cell, '\t');
  const auto& [verdict, code, pipeline, detail, device, device_name, milliseconds] = cells;
  const std::string name(trim(code + ' ' + pipeline));
  if (verdict != "ok") {
    tally.add(verdict == "skip" ? Verdict::skipped : Verdict::failed, name, detail);
    return;
  }
  const PipelineTime& time = times.pipelines.emplace_back(PipelineTime{
      pipeline, code, {device, device_name, device != "cpu"}, parse_number(milliseconds).value()});
  tally.add(
      Verdict::ok, name,
      fmt::format("{} on {}; {}", format_duration(time.kernels_ms), describe_device(time.device), detail));
}

}  // namespace

void time_peers(const std::string& python, const std::string& script, std::span<const KitPipeline> pipelines,
                const DeviceCatalog& devices, const std::string& log, Tally& tally, KitTimes& times) {
  const ScratchFolder folder;
  const Frame frame = Y4mSource(pipelines.front().clip.video).read(0, {});
  write_planes(folder, frame);
  for (const KitPipeline& pipeline : pipelines) {
    if (pipeline.name == "preprocess-fused") write_preprocessing(folder, pipeline, frame.size(), devices);
    if (pipeline.name == "sparse-dense") write_convolution(folder, pipeline, frame.size(), devices);
  }
  const ChildResult child = run_child({python, script, folder.path()}, log);
  std::ifstream rows(folder / "rows.tsv");
  if (child.status != 0 || !rows) throw Error(fmt::format("{}; see {}", child.last_words, log));
  for (std::string line; std::getline(rows, line);) take_row(line, tally, times);
}

}  // namespace phaselens
