#include "core/run/provider_report.h"

#include <fmt/core.h>

#include "core/base/text.h"

namespace phaselens {
namespace {

constexpr std::size_t kMostNodesNamed = 8;

std::string describe_fallback(std::span<const std::string> nodes) {
  if (nodes.empty()) return "no node fell back to the CPU";
  return fmt::format("{} fell back to the CPU, within its kernel span: {}{}",
                     counted(std::ssize(nodes), "node"),
                     join(nodes.first(std::min(nodes.size(), kMostNodesNamed)), ", "),
                     nodes.size() > kMostNodesNamed ? ", and more" : "");
}

}  // namespace

StageReport report_providers(std::span<Network* const> networks) {
  StageReport report{.stage = "model"};
  int opened = 0;
  int on_cuda = 0;
  std::optional<std::int64_t> fallen_back;
  for (const Network* network : networks) {
    const ModelFile& model = network->model();
    std::ranges::copy(model.notes.warnings, std::back_inserter(report.warnings));
    const std::optional<Provider> provider = network->provider();
    if (!provider) continue;
    ++opened;
    on_cuda += provider->is_cuda ? 1 : 0;
    const auto& nodes = provider->fallback_nodes;
    if (nodes) fallen_back = fallen_back.value_or(0) + std::ssize(*nodes);
    report.lines += fmt::format("Provider {} ran on ONNX Runtime's {} provider{}\n", model.name(),
                                provider->name(), nodes ? "; " + describe_fallback(*nodes) : "");
    if (!provider->refusal.empty()) {
      report.warnings.push_back(
          fmt::format("{}: it ran on the CPU, without the CUDA provider: {}", model.path, provider->refusal));
    }
  }
  if (opened == 0) return report;
  report.figures.push_back({"cuda_provider", "Provider", on_cuda == opened ? 1.0 : 0.0,
                            on_cuda == 0        ? "CPU"
                            : on_cuda == opened ? "CUDA"
                                                : "CUDA and CPU"});
  if (fallen_back) {
    report.figures.push_back(
        {"fallback_nodes", "On the CPU", static_cast<double>(*fallen_back), counted(*fallen_back, "node")});
  }
  return report;
}

}  // namespace phaselens
