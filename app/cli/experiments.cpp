#include "app/cli/experiments.h"

#include <fmt/core.h>

#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "core/formats/text_report.h"
#include "core/profile/ranking.h"
#include "core/run/experiments/sweep.h"
#include "core/run/experiments/trial.h"

namespace phaselens {
namespace {

// "NAME" or "NAME=1,2,3".
SweepAxis choose_axis(std::string_view text, const std::vector<SweepAxis>& axes) {
  const std::string_view name = text.substr(0, text.find('='));
  const auto known = std::ranges::find(axes, name, &SweepAxis::name);
  if (known == axes.end()) {
    std::vector<std::string> names(axes.size());
    std::ranges::transform(axes, names.begin(), &SweepAxis::name);
    throw Error(fmt::format("--sweep: '{}' cannot be swept in this run. What can: {}.", name,
                            names.empty() ? "nothing" : join(names, ", ")));
  }
  SweepAxis axis = *known;
  if (name != text) axis.values.clear();
  for (text.remove_prefix(name.size()); !text.empty();) {
    const std::string_view item = text.substr(1, text.find(',', 1) - 1);
    const std::optional<double> value = parse_number(item);
    if (!value)
      throw Error(fmt::format("--sweep: '{}' is not a number. Write it as in points=16,64,256.", item));
    axis.values.push_back(*value);
    text.remove_prefix(item.size() + 1);
  }
  std::ranges::sort(axis.values);
  return axis;
}

}  // namespace

TriedFixes try_fixes(Runner& runner, const Clip& clip, const Setup& setup, Summary& summary,
                     const std::stop_token& stop) {
  BenchmarkRunner bench(runner, stop);
  TriedFixes tried;
  for (const Fix& fix : find_fixes(summary, setup, runner.catalog().list(), runner.registry())) {
    tried.text +=
        fmt::format("\nTried    {}{}\n", fix.title, fix.flags.empty() ? "" : " (" + fix.flags + ')');
    ProgressLine line("Trying: " + fix.title);
    try {
      const Trial trial = try_fix(bench, clip, setup, fix, line.watch(stop));
      for (const std::string& conclusion : trial.conclusions())
        tried.text += fmt::format("{:9}{}\n", "", conclusion);
      tried.fixes.push_back({fix.finding, fix.title, fix.flags, trial.agreement.holds, trial.comparison});
      if (const std::optional<Finding> finding = trial.cpu_faster(summary))
        insert_finding(summary.findings, *finding);
    } catch (const Error& error) {
      tried.text += fmt::format("{:9}It cannot be run here: {}\n", "", error.what());
    }
  }
  if (tried.text.empty()) tried.text = "\nTried    nothing: no finding here has a setting for its cure\n";
  return tried;
}

void print_sweep(Runner& runner, const PipelineFlags& flags, const Clip& clip, const Setup& setup) {
  const SweepAxis axis = choose_axis(flags.sweep, sweep_axes(setup, clip.info(), runner.registry()));
  const std::vector<DeviceInfo> all = runner.catalog().list();
  std::vector<std::string> devices = flags.sweep_devices;
  if (devices.empty() && flags.device != "auto") devices = {flags.device};
  for (std::string& name : devices) name = choose_device(name, all).id;
  if (devices.empty()) devices = usable_devices(all, setup, runner.registry());
  BenchmarkRunner bench(runner, flags.stop);
  const Plot plot = sweep(bench, clip, setup, axis, devices, ProgressLine("Sweeping").watch(flags.stop));
  print_text(describe_plot(plot));
}

}  // namespace phaselens
