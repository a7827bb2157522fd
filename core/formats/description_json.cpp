#include "core/formats/description_json.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace phaselens {
namespace {

using Json = nlohmann::json;

// JSON has no NaN, and holds null in its place.
double number_from(const Json& json) { return json.is_null() ? NAN : json.get<double>(); }

Json report_to_json(const StageReport& report) {
  Json figures = Json::array();
  for (const auto& [key, label, value, text] : report.figures)
    figures.push_back({{"key", key}, {"label", label}, {"value", value}, {"text", text}});
  return {{"stage", report.stage},
          {"lines", report.lines},
          {"figures", figures},
          {"per_frame", report.per_frame}};
}

StageReport report_from_json(const Json& json) {
  StageReport report{.lines = json.at("lines"), .stage = json.at("stage")};
  for (const Json& figure : json.at("figures"))
    report.figures.push_back(
        {figure.at("key"), figure.at("label"), number_from(figure.at("value")), figure.at("text")});
  for (const auto& series : json.at("per_frame").items()) {
    std::vector<double>& values = report.per_frame[series.key()];
    for (const Json& value : series.value()) values.push_back(number_from(value));
  }
  return report;
}

}  // namespace

std::string description_to_json(const RunDescription& description) {
  Json json{{"input", description.input},
            {"points", description.points},
            {"memory_bytes_per_second", description.memory_bytes_per_second},
            {"settings", Json::array()},
            {"remedies", Json::array()},
            {"reports", Json::array()}};
  for (const auto& [stage, values] : description.settings)
    json["settings"].push_back({{"stage", stage}, {"values", values}});
  for (const auto& [finding, stage, title] : description.remedies)
    json["remedies"].push_back({{"finding", finding}, {"stage", stage}, {"title", title}});
  for (const StageReport& report : description.reports) json["reports"].push_back(report_to_json(report));
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::optional<RunDescription> description_from_json(std::string_view text) try {
  const Json json = Json::parse(text);
  RunDescription description{json.at("input"), json.at("points")};
  description.memory_bytes_per_second = number_from(json.at("memory_bytes_per_second"));
  for (const Json& stage : json.at("settings"))
    description.settings.push_back({stage.at("stage"), stage.at("values")});
  for (const Json& remedy : json.at("remedies"))
    description.remedies.push_back({remedy.at("finding"), remedy.at("stage"), remedy.at("title")});
  for (const Json& report : json.at("reports")) description.reports.push_back(report_from_json(report));
  return description;
} catch (const Json::exception&) {
  return std::nullopt;
}

}  // namespace phaselens
