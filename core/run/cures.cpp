#include "core/run/cures.h"

namespace phaselens {
namespace {

// A cure among the pipeline's own settings, and the runs that it can help.
struct PipelineCure {
  Cure cure;
  bool (*suits)(const Setup&) = [](const Setup&) { return true; };
};

bool has_queue(const Setup& setup) { return setup.device != "cpu"; }

const std::vector<PipelineCure> kPipelineCures{
    {{"input-bound", "prefetch", "0", "4", "Decode ahead"}},
    {{"input-bound", "threads", "1", "0", "Decode on every core"}},
    {{"input-bound", "decoder", "cpu", "nvdec", "Decode on the card"},
     [](const Setup& setup) { return setup.device.starts_with("cuda"); }},
    {{"input-bound", "decoder", "nvdec", "cpu", "Decode on the CPU"}},
    {{"kernel-bound", "threads", "1", "0", "Compute on every core"},
     [](const Setup& setup) { return !has_queue(setup); }},
    {{"pageable-copy", "staging", "", "pinned", "Stage through pinned memory"}},
    {{"sync-stall", "launch", "", "async", "Launch without waiting"}},
    {{"sync-stall", "in-flight", "1", "2", "Launch the next frame before waiting"}, has_queue},
    {{"host-bound", "in-flight", "1", "2", "Launch the next frame before waiting"}, has_queue},
    {{"", "handoff", "", "device", "Keep results on the device between stages"},
     [](const Setup& setup) { return has_queue(setup) && !setup.inputs.empty(); }},
};

bool is_open(const Cure& cure, const Settings& settings) {
  const std::string& now = settings.text(cure.setting);
  return now != cure.to && (cure.from.empty() || now == cure.from);
}

}  // namespace

std::vector<OpenCure> open_cures(const Setup& setup, const Registry& registry) {
  std::vector<OpenCure> open;
  for (const Settings* stage : running_order(setup, registry)) {
    for (const Cure& cure : registry.of(*stage).cures) {
      if (is_open(cure, *stage)) open.push_back({cure, stage->spec().id});
    }
  }
  for (const auto& [cure, suits] : kPipelineCures) {
    if (suits(setup) && is_open(cure, setup.pipeline)) open.push_back({cure, pipeline_spec().id});
  }
  return open;
}

std::vector<Remedy> find_remedies(const Setup& setup, const Registry& registry) {
  std::vector<Remedy> remedies;
  for (const auto& [cure, stage] : open_cures(setup, registry))
    remedies.push_back({cure.finding, stage == pipeline_spec().id ? "" : stage, cure.title});
  for (const Settings* stage : running_order(setup, registry)) {
    for (const auto& [title, method] : registry.of(*stage).savings) {
      if (method.empty() || method == stage->text("method"))
        remedies.push_back({"kernel-bound", stage->spec().id, title});
    }
  }
  return remedies;
}

}  // namespace phaselens
