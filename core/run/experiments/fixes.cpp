#include "core/run/experiments/fixes.h"

#include <fmt/core.h>

namespace phaselens {
namespace {

// For a finding, a setting to move away from a value. An empty `from` is any value.
struct Cure {
  std::string_view finding;
  std::string_view stage;
  std::string_view setting;
  std::string_view from;
  std::string_view to;
  std::string_view title;
};

constexpr std::array kCures{
    Cure{"input-bound", "pipeline", "prefetch", "0", "4", "Decode ahead"},
    Cure{"input-bound", "pipeline", "threads", "1", "0", "Decode on every core"},
    Cure{"input-bound", "pipeline", "decoder", "cpu", "nvdec", "Decode on the card"},
    Cure{"input-bound", "pipeline", "decoder", "nvdec", "cpu", "Decode on the CPU"},
    Cure{"pageable-copy", "pipeline", "staging", "", "pinned", "Stage through pinned memory"},
    Cure{"allocation", "filter", "table", "", "device", "Keep the table on the device"},
    Cure{"sync-stall", "sparse", "mask-sync", "", "device", "Keep the mask's indices on the device"},
    Cure{"sync-stall", "pipeline", "launch", "", "async", "Launch without waiting"},
    Cure{"recompile", "track", "compile", "", "once", "Compile once for any count"},
    Cure{"launch-bound", "track", "chunk", "", "0", "Launch all points at once"},
    Cure{"host-bound", "track", "chunk", "", "0", "Launch all points at once"},
    Cure{"", "preprocess", "fusion", "", "fused", "Fuse the preprocessing"},
};

std::optional<Fix> apply(const Cure& cure, const std::string& finding, const Setup& setup) {
  Fix fix{finding, std::string(cure.title), fmt::format("--{} {}", cure.setting, cure.to), setup};
  Settings* settings = fix.after.find(cure.stage);
  if (settings == nullptr || settings->text(cure.setting) == cure.to) return std::nullopt;
  if (!cure.from.empty() && settings->text(cure.setting) != cure.from) return std::nullopt;
  if (cure.to == "nvdec" && !setup.device.starts_with("cuda")) return std::nullopt;
  settings->set(cure.setting, cure.to);
  fix.starts_cold = fix.stays_cold = cure.finding == "recompile";
  return fix;
}

}  // namespace

std::vector<Fix> find_fixes(const Summary& summary, const Setup& setup, std::span<const DeviceInfo> devices) {
  std::vector<Fix> fixes;
  if (summary.findings.empty()) return fixes;
  const auto add_cures = [&](std::string_view for_finding, const std::string& finding) {
    for (const Cure& cure : kCures) {
      if (cure.finding != for_finding) continue;
      if (std::optional<Fix> fix = apply(cure, finding, setup)) fixes.push_back(*std::move(fix));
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
    Fix& fix = fixes.emplace_back(verdict, "Run on " + device.id, "--device " + device.id, setup);
    fix.after.device = device.id;
    if (!device.id.starts_with("cuda")) fix.after.pipeline.set("decoder", "cpu");
  }
  return fixes;
}

}  // namespace phaselens
