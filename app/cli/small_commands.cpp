#include <fmt/core.h>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "core/formats/text_report.h"
#include "core/run/experiments/cases.h"

namespace phaselens {

void devices_command(const DeviceCatalog& catalog, bool json) {
  const std::vector<DeviceInfo> devices = catalog.list();
  if (json) {
    fmt::print("{}", devices_json(devices));
    return;
  }
  const std::string chosen = choose_device("auto", devices).id;
  for (const DeviceInfo& device : devices) {
    const std::string description = device.available ? device.name : "not available: " + device.reason;
    fmt::print("{:<10}{}{}\n", device.id, description, device.id == chosen ? "  [auto]" : "");
  }
}

void sample_command(const std::string& folder, SampleOptions options) {
  const SampleFiles files = [&] {
    ProgressLine progress("Rendering the sample");
    options.on_progress = [&](int done, int total) { progress.show(done, total); };
    return write_sample(folder, options);
  }();
  const SceneSettings& scene = options.scene;
  print_text(fmt::format("{}  {}x{}, {}\n{}  {}\n{}  their exact tracks\n", files.video, scene.size.width,
                         scene.size.height, counted(scene.frames, "frame"), files.queries,
                         counted(options.queries, "point"), files.truth));
  if (options.with_depth) {
    print_text(fmt::format("{}/  sparse depth, 256 units to the metre\n{}/  exact depth\n",
                           files.sparse_depth, files.true_depth));
  }
}

void case_command(Runner& runner, const std::string& name, const std::string& device, bool json,
                  const std::stop_token& stop) {
  const Case& which = *std::ranges::find(cases(), name, &Case::name);
  const CaseResult result = run_case(which, runner, device, ProgressLine("Running both ways").watch(stop));
  fmt::print("{}", json ? case_json(result.comparison)
                        : fmt::format("{}\n{}", which.story, describe_plot(result.plot)));
}

}  // namespace phaselens
