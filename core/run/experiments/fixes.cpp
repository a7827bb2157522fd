#include "core/run/experiments/fixes.h"

#include <fmt/core.h>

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
    {{"pageable-copy", "staging", "", "pinned", "Stage through pinned memory"}},
    {{"sync-stall", "launch", "", "async", "Launch without waiting"}},
    {{"sync-stall", "in-flight", "1", "2", "Launch the next frame before waiting"}, has_queue},
    {{"host-bound", "in-flight", "1", "2", "Launch the next frame before waiting"}, has_queue},
    {{"", "handoff", "", "device", "Keep results on the device between stages"},
     [](const Setup& setup) { return has_queue(setup) && !setup.inputs.empty(); }},
};

void offer(const Cure& cure, std::string_view stage, const std::string& finding, const Setup& setup,
           std::vector<Fix>& fixes) {
  Fix fix{finding, cure.title, fmt::format("--{} {}", cure.setting, cure.to), setup};
  Settings& settings = *fix.after.find(stage);
  const std::string& now = settings.text(cure.setting);
  if (now == cure.to || (!cure.from.empty() && now != cure.from)) return;
  if (std::ranges::count(fixes, fix.flags, &Fix::flags) > 0) return;
  settings.set(cure.setting, cure.to);
  fix.starts_cold = fix.stays_cold = cure.finding == "recompile";
  fixes.push_back(std::move(fix));
}

}  // namespace

std::vector<Fix> find_fixes(const Summary& summary, const Setup& setup, std::span<const DeviceInfo> devices,
                            const Registry& registry) {
  std::vector<Fix> fixes;
  if (summary.findings.empty()) return fixes;
  const auto add_cures = [&](std::string_view for_finding, const std::string& finding) {
    for (const Settings* stage : running_order(setup, registry)) {
      for (const Cure& cure : registry.of(*stage).cures) {
        if (cure.finding == for_finding) offer(cure, stage->spec().id, finding, setup, fixes);
      }
    }
    for (const auto& [cure, suits] : kPipelineCures) {
      if (cure.finding == for_finding && suits(setup)) offer(cure, pipeline_spec().id, finding, setup, fixes);
    }
  };
  for (const Finding& finding : summary.findings) {
    add_cures(finding.id, finding.id);
    if (finding.id == "cold-start")
      fixes.push_back({finding.id, "Keep the device open and warm", "", setup, true});
  }
  // These help whatever the trouble is. They go with the steady state's verdict.
  const auto steady = std::ranges::find_if(
      summary.findings, [](const Finding& finding) { return finding.phase != Phase::setup; });
  const std::string& verdict = steady != summary.findings.end() ? steady->id : summary.findings.front().id;
  add_cures("", verdict);
  for (const DeviceInfo& device : devices) {
    if (!device.available || device.id == setup.device || (device.has_queues() && !device.is_gpu)) continue;
    if (!can_run_on(setup, family_of(device), registry)) continue;
    Fix& fix = fixes.emplace_back(verdict, "Run on " + device.id, "--device " + device.id, setup);
    fix.after.device = device.id;
    if (!device.id.starts_with("cuda")) fix.after.pipeline.set("decoder", "cpu");
  }
  return fixes;
}

}  // namespace phaselens
