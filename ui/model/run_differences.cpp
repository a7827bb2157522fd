#include "ui/model/run_differences.h"

#include <QFileInfo>

#include "core/ops/track/task/accuracy_report.h"
#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

const QString kNone = "–";

using Values = std::map<std::string, std::string>;

const Values* values_of(const RunDescription& run, const StageSpec& spec) {
  const auto stage = std::ranges::find(run.settings, spec.id, &StageSettings::stage);
  return stage != run.settings.end() ? &stage->values : nullptr;
}

// An older recording lacks the newer settings.
std::string value_of(const Values& values, const std::string& name, const std::string& otherwise) {
  const auto value = values.find(name);
  return value != values.end() ? value->second : otherwise;
}

bool applies(const Parameter& parameter, const Values& values) {
  const Condition& condition = parameter.applies_when;
  return condition.parameter.empty() ||
         std::ranges::count(condition.values, value_of(values, condition.parameter, "")) > 0;
}

// Files go by their names, where those tell them apart.
ComparedRow compare_files(const QString& name, const std::string& before, const std::string& after) {
  const ComparedRow row{name, QFileInfo(to_qt(before)).fileName(), QFileInfo(to_qt(after)).fileName()};
  return row.before != row.after || before == after ? row : ComparedRow{name, to_qt(before), to_qt(after)};
}

void compare_stage(const StageSpec& spec, const Values& before, const Values& after,
                   std::vector<ComparedRow>& rows) {
  const QString stage = to_qt(spec.id) + ' ';
  rows.push_back({stage + "input", to_qt(value_of(before, "input", "source")),
                  to_qt(value_of(after, "input", "source"))});
  for (const Parameter& parameter : spec.parameters) {
    const std::string a = value_of(before, parameter.name, parameter.default_value);
    const std::string b = value_of(after, parameter.name, parameter.default_value);
    if (a == b || parameter.is_view || !(applies(parameter, before) || applies(parameter, after))) continue;
    const auto shown = [&](const std::string& value) {
      return to_qt(value == "0" && !parameter.zero_means.empty() ? parameter.zero_means : value);
    };
    const QString name = stage + to_qt(parameter.label).toLower();
    rows.push_back(parameter.type == ParameterType::file ? compare_files(name, a, b)
                   : parameter.type == ParameterType::strokes
                       ? ComparedRow{name, "as painted", "painted otherwise"}
                       : ComparedRow{name, shown(a), shown(b)});
  }
}

}  // namespace

std::vector<ComparedRow> differing_settings(const Summary& before, const Summary& after,
                                            const Registry& registry) {
  std::vector<ComparedRow> rows;
  if (before.description && after.description) {
    const RunDescription& a = *before.description;
    const RunDescription& b = *after.description;
    std::vector<const StageSpec*> specs;
    for (const Operator* own : registry.operators()) specs.push_back(&own->spec);
    specs.push_back(&pipeline_spec());
    for (const StageSpec* spec : specs) {
      const Values* first = values_of(a, *spec);
      const Values* second = values_of(b, *spec);
      rows.push_back(
          {to_qt(spec->id + " stage"), first != nullptr ? "on" : "off", second != nullptr ? "on" : "off"});
      if (first != nullptr && second != nullptr) compare_stage(*spec, *first, *second, rows);
    }
    rows.push_back({"points", QString::number(a.points), QString::number(b.points)});
    rows.push_back(compare_files("input", a.input, b.input));
  }
  const bool has_one_id = before.device.id == after.device.id;
  rows.push_back({"device", to_qt(has_one_id ? before.device.name : before.device.id),
                  to_qt(has_one_id ? after.device.name : after.device.id)});
  rows.push_back({"frames", QString::number(before.frames), QString::number(after.frames)});
  std::erase_if(rows, [](const ComparedRow& row) { return row.before == row.after; });
  for (ComparedRow& row : rows) {
    if (row.before.isEmpty()) row.before = "none";
    if (row.after.isEmpty()) row.after = "none";
  }
  return rows;
}

std::vector<ComparedRow> compared_results(const std::vector<StageReport>& before,
                                          const std::vector<StageReport>& after) {
  std::vector<ComparedRow> rows;
  const auto add = [&](const std::vector<StageReport>& reports, QString ComparedRow::* side,
                       bool takes_accuracy) {
    for (const StageReport& report : reports) {
      if ((report.stage == kAccuracyReport) != takes_accuracy) continue;
      for (const Figure& figure : report.figures) {
        const QString name = to_qt(takes_accuracy ? figure.label : report.stage + ' ' + figure.label);
        auto row = std::ranges::find(rows, name, &ComparedRow::name);
        if (row == rows.end()) row = rows.insert(row, {name, kNone, kNone});
        *row.*side = to_qt(figure.text);
      }
    }
  };
  for (const bool takes_accuracy : {true, false}) {
    add(before, &ComparedRow::before, takes_accuracy);
    add(after, &ComparedRow::after, takes_accuracy);
  }
  return rows;
}

QString describe_differences(const std::vector<ComparedRow>& settings) {
  QStringList parts;
  for (const auto& [name, before, after] : settings)
    parts << QString("%1 (%2 → %3)").arg(name, before, after);
  return parts.empty() ? QString() : "They differ in " + parts.join(", ") + '.';
}

}  // namespace phaselens::ui
