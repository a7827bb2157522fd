#include "core/run/experiments/fixes.h"

#include <fmt/core.h>

#include "core/profile/ranking.h"
#include "core/run/cures.h"

namespace phaselens {
namespace {

void offer(const OpenCure& open, const std::string& finding, const Setup& setup, std::vector<Fix>& fixes) {
  const Cure& cure = open.cure;
  Fix fix{finding, cure.title, fmt::format("--{} {}", cure.setting, cure.to), setup};
  if (std::ranges::count(fixes, fix.flags, &Fix::flags) > 0) return;
  fix.after.find(open.stage)->set(cure.setting, cure.to);
  fix.starts_cold = fix.stays_cold = cure.finding == "recompile";
  fixes.push_back(std::move(fix));
}

}  // namespace

std::vector<Fix> find_fixes(const Summary& summary, const Setup& setup, std::span<const DeviceInfo> devices,
                            const Registry& registry) {
  std::vector<Fix> fixes;
  if (summary.findings.empty()) return fixes;
  const std::vector<OpenCure> cures = open_cures(setup, registry);
  const auto add_cures = [&](std::string_view for_finding, const std::string& finding) {
    for (const OpenCure& open : cures) {
      if (open.cure.finding == for_finding) offer(open, finding, setup, fixes);
    }
  };
  for (const Finding& finding : summary.findings) {
    add_cures(finding.id, finding.id);
    if (finding.id == "cold-start")
      fixes.push_back({finding.id, "Keep the device open and warm", "", setup, true});
  }
  // These help whatever the trouble is. They go with the steady state's verdict.
  const std::string& verdict = steady_verdict(summary.findings).id;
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
