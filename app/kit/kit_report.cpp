#include "app/kit/kit_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "core/base/text.h"

namespace phaselens {
namespace {

using Cells = std::vector<std::string>;

// csv_text would bring ICU along.
std::string csv_cell(std::string_view text) {
  std::ostringstream out;
  out << std::quoted(text, '"', '"');
  return out.str();
}

std::string device_columns(const DeviceInfo& device) {
  return fmt::format("{},{},{:d}", device.id, csv_cell(device.name), device.is_gpu);
}

std::string table_row(const Cells& cells) {
  std::string row = "|";
  for (std::string cell : cells) {
    std::ranges::replace(cell, '|', '/');
    std::ranges::replace(cell, '\n', ' ');
    row += ' ' + cell + " |";
  }
  return row + '\n';
}

std::string table_head(const Cells& titles) {
  return table_row(titles) + table_row(Cells(titles.size(), "---"));
}

std::string kernel_table(const DeviceTimes& times) {
  const DeviceLimits& limits = times.limits;
  std::string text =
      fmt::format("\n## Kernels on {}: {}\n\n", times.device.id, describe_device(times.device));
  if (times.device.is_gpu && times.clocks.empty()) text += "Its clocks were not seen.\n\n";
  if (!times.clocks.empty()) {
    text += table_head({"During", "Clocks"});
    for (const auto& [pipeline, clocks] : times.clocks)
      text += table_row({pipeline, describe_clocks(clocks)});
    text += '\n';
  }
  text += limits.is_measured()
              ? fmt::format(
                    "A floor is the time to move the kernel's bytes at the measured {}/s, or the {} of an "
                    "empty kernel if that is longer. It leaves arithmetic out, and a cache can beat it. "
                    "Where bytes are not stated, it is only the empty kernel's time.\n\n",
                    format_bytes(limits.bytes_per_second), format_duration(limits.launch_ms))
              : "Bandwidth was not measured, so there are no floors.\n\n";
  text += table_head({"Pipeline", "Kernel", "Calls", "Median", "Bytes", "Floor", "Times the floor"});
  for (const auto& [pipeline, kernel] : times.kernels) {
    const double floor = limits.is_measured() ? limits.floor_ms(kernel.median_bytes) : 0;
    text += table_row({pipeline, std::string(kernel.name.text()), std::to_string(kernel.calls),
                       format_duration(kernel.median_ms),
                       kernel.median_bytes > 0 ? format_bytes(kernel.median_bytes) : "not stated",
                       floor > 0 ? format_duration(floor) : "",
                       floor > 0 ? fmt::format("{:.1f}", kernel.median_ms / floor) : ""});
  }
  return text;
}

std::vector<PipelineTime> by_pipeline(std::vector<PipelineTime> times) {
  std::ranges::stable_sort(times, {}, &PipelineTime::pipeline);
  return times;
}

std::string pipeline_table(const KitTimes& times) {
  std::string text =
      "\n## Pipelines\n\nMedians for a warm frame. A whole frame includes reading, copies and waits. Our "
      "kernel "
      "time is the sum of the frame's kernels; a peer's runs from its first operation to its last, with the "
      "frame already on its device.\n\n" +
      table_head({"Pipeline", "Code", "Device", "Kernels", "Whole frame"});
  for (const PipelineTime& time : by_pipeline(times.pipelines)) {
    text +=
        table_row({time.pipeline, time.code, time.device.id + ": " + describe_device(time.device),
                   format_duration(time.kernels_ms), time.frame_ms ? format_duration(*time.frame_ms) : ""});
  }
  return text;
}

}  // namespace

void KitTimes::add(const std::string& pipeline, const Profile& profile) {
  for (const KernelTime& time : warm_kernel_times(profile)) {
    if (time.is_kernel && profile.device.has_queues()) devices.back().kernels.emplace_back(pipeline, time);
  }
  if (profile.clocks.samples > 0) devices.back().clocks.emplace_back(pipeline, profile.clocks);
  std::vector<double> by_step(profile.steps.size());
  for (const Span& span : profile.spans) {
    if (span.is_single_kernel()) by_step[span.step] += to_milliseconds(span.duration());
  }
  std::vector<double> kernels;
  std::vector<double> frames;
  for (std::size_t step = 0; step < by_step.size(); ++step) {
    if (profile.steps[step].warmup) continue;
    kernels.push_back(by_step[step]);
    frames.push_back(to_milliseconds(profile.steps[step].wall()));
  }
  pipelines.push_back(
      {pipeline, "PhaseLens", profile.device, describe(kernels).median, describe(frames).median});
}

std::string describe_device(const DeviceInfo& device) {
  return device.is_gpu ? device.name : device.name + " (not a GPU)";
}

std::string kernels_csv(const KitTimes& times) {
  std::string text = "device,device_name,is_gpu,pipeline,kernel,calls,median_ms,bytes,floor_ms,times_floor\n";
  for (const DeviceTimes& device : times.devices) {
    for (const auto& [pipeline, kernel] : device.kernels) {
      text += fmt::format("{},{},{},{},{:.6f},{},", device_columns(device.device), pipeline,
                          csv_cell(kernel.name.text()), kernel.calls, kernel.median_ms,
                          kernel.median_bytes > 0 ? fmt::format("{:.0f}", kernel.median_bytes) : "");
      const double floor = device.limits.is_measured() ? device.limits.floor_ms(kernel.median_bytes) : 0;
      text += floor > 0 ? fmt::format("{:.6f},{:.2f}\n", floor, kernel.median_ms / floor) : ",\n";
    }
  }
  return text;
}

std::string pipelines_csv(const KitTimes& times) {
  std::string text = "device,device_name,is_gpu,pipeline,code,kernels_ms,frame_ms\n";
  for (const PipelineTime& time : by_pipeline(times.pipelines)) {
    text +=
        fmt::format("{},{},{},{:.6f},{}\n", device_columns(time.device), time.pipeline, csv_cell(time.code),
                    time.kernels_ms, time.frame_ms ? fmt::format("{:.6f}", *time.frame_ms) : "");
  }
  return text;
}

std::string markdown_report(const std::string& about, const Tally& tally, const KitTimes& times) {
  std::string text =
      fmt::format("# PhaseLens GPU check\n\n**{}**\n\n{}\n\n## Checks\n\n", tally.conclusion(), about);
  text += table_head({"Result", "On", "Check", "Detail"});
  for (const Tally::Entry& entry : tally.entries())
    text += table_row({std::string(verdict_name(entry.verdict)), entry.subject, entry.name, entry.detail});
  for (const DeviceTimes& device : times.devices) {
    if (!device.kernels.empty()) text += kernel_table(device);
  }
  return text + pipeline_table(times);
}

}  // namespace phaselens
