#include "core/formats/json_output.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/profile/fragment.h"
#include "core/profile/node_tree.h"

namespace phaselens {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kSummaryFormat = 1;

// A file's name need not be UTF-8.
std::string to_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json by_phase(const PerPhase<double>& values) {
  Json json;
  for (const Phase phase : kPhases) json[std::string(phase_name(phase))] = values[phase];
  return json;
}

Json figure_json(double value) {
  const bool is_whole = value == std::floor(value) && std::abs(value) < 1e15;
  return is_whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

void add_description(const RunDescription& description, Json& json) {
  json["input"] = description.input;
  json["points"] = description.points;
  for (const auto& [stage, values] : description.settings) json["settings"][stage] = values;
  for (const StageReport& report : description.reports) {
    for (const Figure& figure : report.figures) json[report.stage][figure.key] = figure_json(figure.value);
    for (const auto& [key, values] : report.per_frame) json[report.stage][key] = values;
  }
}

Json steady_json(const SteadyState& steady) {
  const Distribution& frame = steady.frame_ms;
  Json stages = Json::array();
  for (const StageCost& cost : steady.stages)
    stages.push_back(
        {{"name", cost.stage.text()}, {"wall_ms", cost.total_ms()}, {"phases_ms", by_phase(cost.phases_ms)}});
  return {
      {"frames", steady.frames},
      {"steps", steady.steps},
      {"fps", steady.fps},
      {"frame_ms", {{"mean", frame.mean}, {"median", frame.median}, {"p95", frame.p95}, {"p99", frame.p99}}},
      {"phases_ms", by_phase(steady.phases_ms)},
      {"busy_ms", by_phase(steady.busy_ms)},
      {"stages", stages}};
}

Json clocks_json(const CardClocks& clocks) {
  if (clocks.samples == 0) return {};
  return {{"samples", clocks.samples},
          {"lowest_sm_mhz", clocks.lowest_sm_mhz},
          {"highest_sm_mhz", clocks.highest_sm_mhz},
          {"sm_limit_mhz", clocks.sm_limit_mhz},
          {"memory_mhz", clocks.memory_mhz},
          {"throttled_samples", clocks.throttled_samples},
          {"power_throttled_samples", clocks.power_throttled_samples},
          {"heat_throttled_samples", clocks.heat_throttled_samples}};
}

Json changes_json(std::span<const CostChange> rows) {
  Json json = Json::array();
  for (const CostChange& row : rows) {
    json.push_back({{"name", row.name},
                    {"before_ms", row.before_ms},
                    {"after_ms", row.after_ms},
                    {"change_ms", row.difference_ms()}});
  }
  return json;
}

Json change_json(const Comparison& comparison) {
  const Change& change = comparison.change;
  const auto& bounds = change.bounds;
  return {{"message", comparison.conclusion()},
          {"before_ms", comparison.frame.before_ms},
          {"after_ms", comparison.frame.after_ms},
          {"change_percent", change.percent()},
          {"interval_percent", bounds ? Json{100 * (bounds->low - 1), 100 * (bounds->high - 1)} : Json()},
          {"confidence", bounds ? Json(bounds->confidence) : Json()},
          {"is_measurable", change.is_measurable()},
          {"most_changed_phase", phase_name(comparison.most_changed)},
          {"phases", changes_json(comparison.phases)},
          {"kernels", changes_json(comparison.kernels)}};
}

// Single nodes are among the kernels.
Json groups_json(const NodeGroup& parent) {
  Json json = Json::array();
  for (const NodeGroup& group : parent.children) {
    if (group.children.empty()) continue;
    json.push_back({{"name", group.name},
                    {"nodes", group.nodes},
                    {"count", group.calls},
                    {"total_ms", group.total_ms},
                    {"children", groups_json(group)}});
  }
  return json;
}

Json to_json(const Summary& summary) {
  const DeviceTotals& totals = summary.totals;
  Json json{{"format", kSummaryFormat},
            {"device",
             {{"id", summary.device.id}, {"name", summary.device.name}, {"is_gpu", summary.device.is_gpu}}},
            {"frames", summary.frames},
            {"steps", summary.steps},
            {"wall_ms", summary.wall_ms},
            {"first_frame_ms", summary.first_frame_ms},
            {"phases_ms", by_phase(summary.phases_ms)},
            {"steady", steady_json(summary.steady)},
            {"clocks",
             {{"launch_only_ms", summary.clocks.launch_only_ms},
              {"synchronized_ms", summary.clocks.synchronized_ms},
              {"device_events_ms", summary.clocks.device_events_ms}}},
            {"totals",
             {{"kernel_count", totals.kernel_count},
              {"kernel_ms", totals.kernel_ms},
              {"copy_count", totals.copy_count},
              {"copy_ms", totals.copy_ms},
              {"device_busy_ms", totals.device_busy_ms}}},
            {"timer_floor_ms", summary.timer_floor_ms},
            {"kernels", Json::array()},
            {"findings", Json::array()},
            {"complete", !is_fragment(summary.caveats)},
            {"caveats", summary.caveats},
            {"contention", summary.contention ? Json(*summary.contention) : Json()},
            {"card_clocks", clocks_json(summary.card_clocks)}};
  for (const KernelTotal& kernel : summary.kernels) {
    json["kernels"].push_back({{"name", kernel.name.text()},
                               {"count", kernel.count},
                               {"total_ms", kernel.total_ms},
                               {"near_timer_floor", kernel.near_timer_floor}});
  }
  if (const NodeTrees trees(summary); trees.by_operator.nodes > 0)
    json["nodes"] = {{"by_operator", groups_json(trees.by_operator)},
                     {"by_module", groups_json(trees.by_module)}};
  json["host"] = Json::array();
  for (const HostRow& row : summary.host) {
    json["host"].push_back({{"name", row.name.text()},
                            {"count", row.count},
                            {"total_ms", row.total_ms},
                            {"self_ms", row.self_ms},
                            {"phase", phase_name(row.phase)}});
  }
  for (const Finding& finding : summary.findings) {
    json["findings"].push_back(
        {{"id", finding.id},
         {"message", finding.message},
         {"fix", finding.fix},
         {"at_stake_ms", finding.at_stake_ms},
         {"best_case_ms", finding.best_case_ms},
         {"prediction", finding.prediction},
         {"too_close_to", finding.too_close_to.empty() ? Json() : Json(finding.too_close_to)},
         {"spans", {{"phase", phase_name(finding.phase)}, {"step", finding.step}}}});
  }
  if (summary.description) add_description(*summary.description, json);
  return json;
}

}  // namespace

std::string json_string(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string summary_json(const Summary& summary, std::span<const TriedFix> fixes) {
  Json json = to_json(summary);
  for (const TriedFix& fix : fixes) {
    Json tried{{"finding", fix.finding},
               {"title", fix.title},
               {"flags", fix.flags},
               {"results_agree", fix.results_agree}};
    tried.update(change_json(fix.comparison));
    json["fixes"].push_back(tried);
  }
  return to_text(json);
}

std::string comparison_json(const Comparison& comparison) {
  Json json = change_json(comparison);
  json.update({{"before", to_json(comparison.before)}, {"after", to_json(comparison.after)}});
  return to_text(json);
}

std::string case_json(const Comparison& comparison) {
  return to_text({{"before", to_json(comparison.before)}, {"after", to_json(comparison.after)}});
}

std::string devices_json(std::span<const DeviceInfo> devices) {
  Json json = Json::array();
  for (const DeviceInfo& device : devices) {
    json.push_back({{"id", device.id},
                    {"name", device.name},
                    {"is_gpu", device.is_gpu},
                    {"available", device.available},
                    {"reason", device.reason}});
  }
  return to_text(json);
}

std::string clip_json(const ClipInfo& clip) {
  return to_text({{"frames", clip.is_live ? Json() : Json(clip.frames)},
                  {"width", clip.size.width},
                  {"height", clip.size.height},
                  {"pixel_aspect", clip.pixel_aspect},
                  {"fps", clip.frames_per_second}});
}

}  // namespace phaselens
